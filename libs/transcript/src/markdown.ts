import type { Conversation } from './sessions/conversation.js';
import type { Entry } from './turns/entries.js';
import type { Step } from './turns/step.js';
import type { Turn, Work } from './turns/turns.js';

const SPEAKERS = { prompt: 'User', steer: 'User, mid-turn', reply: 'Agent', reasoning: 'Reasoning', notice: 'Notice' };

/** A Markdown file is also read in terminals. */
const showControls = (text: string): string =>
  text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

function backticksAround(text: string, least: number): string {
  let longest = least - 1;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return '`'.repeat(longest + 1);
}

/** Inline code that its text cannot close. */
function codeSpan(text: string): string {
  const marks = backticksAround(text, 1);
  return `${marks} ${showControls(text.replace(/\s+/g, ' '))} ${marks}`;
}

/** Everything from the transcript is fenced, so no HTML, image or heading in it takes effect. */
function fenced(text: string): string {
  const fence = backticksAround(text, 3);
  return `${fence}text\n${showControls(text.replaceAll('\r\n', '\n'))}\n${fence}`;
}

function stepBlocks({ label, status, exitCode, call, result }: Step): string[] {
  const outcome = exitCode ? `failed, exit ${exitCode}` : status;
  const blocks = [`${codeSpan(label)}: ${outcome} (row ${(result ?? call)!.row})`];
  if (result?.text) blocks.push(fenced(result.text));
  if (result?.isCut) blocks.push(`Cut from ${result.chars} characters.`);
  return blocks;
}

function itemBlocks(item: Entry | Work): string[] {
  if (item.kind === 'work') return [`**Work**: ${item.summary}`, ...item.steps.flatMap(stepBlocks)];
  const attached = (item.attachments ?? []).map((kind) => `Attached: ${codeSpan(kind)}`);
  return [`**${SPEAKERS[item.kind]}** (row ${item.row})`, fenced(item.text), ...attached];
}

export function toMarkdown({ id, title }: Conversation, turns: Turn[]): string {
  const blocks = turns.flatMap(({ items }, index) => [`## Turn ${index + 1}`, ...items.flatMap(itemBlocks)]);
  return `${[`# ${codeSpan(title || id)}`, `Hermes session ${codeSpan(id)}`, ...blocks].join('\n\n')}\n`;
}
