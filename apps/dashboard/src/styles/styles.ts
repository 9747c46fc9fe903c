import chat from './chat.css?raw';
import elements from './elements.css?raw';
import frame from './frame.css?raw';
import layout from './layout.css?raw';
import parts from './parts.css?raw';
import runs from './runs.css?raw';
import sequence from './sequence.css?raw';
import traffic from './traffic.css?raw';

/**
 * Every rule is nested in the frame, so none reaches a host's elements. The id matches nothing: it gives the rules
 * the weight to overrule the host's own.
 */
const STYLES = `:is(.onceover, #onceover-frame) { ${[frame, elements, layout, parts, runs, sequence, traffic, chat].join('')} }`;

let sheet: CSSStyleSheet | undefined;
let frames = 0;

/** Keeps the styles in the document until the last frame has gone. An adopted sheet needs no room in a policy. */
export function adoptStyles(): () => void {
  if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(STYLES);
  if (frames++ === 0) document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  return () => {
    if (--frames === 0) document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
  };
}
