/** One thing that the user did in the page. */
export interface Gesture {
  kind: 'goto' | 'click' | 'fill' | 'select' | 'check' | 'uncheck' | 'press' | 'upload';
  at: number;
  url: string;
  selector: string;
  /** For an upload, the file's name. */
  value: string;
  /** The field's name, and whether it has ever hidden its text. */
  name?: string;
  isHidden?: boolean;
}

/** The page's text, whenever it changes. */
export interface Screen {
  kind: 'screen';
  at: number;
  text: string;
  /** The texts that the page styles as a success. */
  successes: string[];
}

/** The bytes of the file that was chosen at this time. They come later than the gesture, if at all. */
export interface Upload {
  kind: 'file';
  at: number;
  base64: string;
}

export type Report = Gesture | Screen | Upload;

/** Runs in the page, so it may use nothing from outside itself. It reports through the named binding. */
export function watchPage(binding: string): void {
  if (window !== window.top) return;
  const hidden = new WeakSet<Element>();
  const [LARGEST_UPLOAD, LONGEST_SCREEN] = [10 * 2 ** 20, 50_000];
  let pressedAt = 0;
  let shown = '';
  let isLookDue = false;

  const send = (report: Report): void =>
    void (window as unknown as Record<string, (report: Report) => unknown>)[binding]!(report);

  const isGenerated = (text: string): boolean => /\d{3}|[-_:]\d+$|^:|[\da-f]{8}|^(?:ember|mui|radix|react)/i.test(text);
  const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\a ')}"`;
  const textOf = (element: Element): string => (element.textContent ?? '').replace(/\s+/g, ' ').trim();

  function namedSelector(element: Element): string | undefined {
    const tag = element.localName;
    const by = (name: string): string[] => {
      const value = element.getAttribute(name);
      return value && !(name !== 'value' && isGenerated(value)) ? [`[${name}=${quote(value)}]`] : [];
    };
    const isValueFixed = /^(?:submit|button|radio|checkbox)$/.test(element.getAttribute('type') ?? '');
    const candidates = [
      ...['data-testid', 'data-test', 'data-cy'].flatMap(by),
      ...(element.id && !isGenerated(element.id) ? [`#${CSS.escape(element.id)}`] : []),
      ...['name', 'aria-label', 'placeholder'].flatMap(by).map((part) => tag + part),
      ...(isValueFixed ? by('value').map((part) => tag + by('name').join('') + part) : []),
      // A link with a query may carry a token.
      ...by('href').flatMap((part) => (part.includes('?') ? [] : tag + part)),
    ];
    return candidates.find((selector) => document.querySelectorAll(selector).length === 1);
  }

  function pathTo(element: Element): string {
    const parent = element.parentElement;
    if (!parent || element === document.body) return element.localName;
    const position =
      [...parent.children].filter(({ localName }) => localName === element.localName).indexOf(element) + 1;
    return `${namedSelector(parent) ?? pathTo(parent)} > ${element.localName}:nth-of-type(${position})`;
  }

  function selectorOf(element: Element): string {
    const text = textOf(element);
    const alike = [...document.querySelectorAll(element.localName)].filter((other) =>
      textOf(other).toLowerCase().includes(text.toLowerCase()),
    );
    const hasOwnText =
      text !== '' && text.length <= 50 && alike.length === 1 && !element.matches('select, textarea, [contenteditable]');
    return namedSelector(element) ?? (hasOwnText ? `${element.localName}:has-text(${quote(text)})` : pathTo(element));
  }

  function report(kind: Gesture['kind'], element: Element, value = '', at = Date.now()): void {
    const name = element.getAttribute('name') ?? element.id;
    send({
      kind,
      at,
      url: location.href,
      selector: selectorOf(element),
      value,
      name,
      isHidden: hidden.has(element),
    });
  }

  function reportUpload(field: HTMLInputElement): void {
    const [file, at] = [field.files?.[0], Date.now()];
    if (!file) return;
    report('upload', field, file.name, at);
    if (file.size > LARGEST_UPLOAD) return;
    const reader = new FileReader();
    reader.onload = () => send({ kind: 'file', at, base64: /;base64,([^,]*)$/.exec(`${reader.result}`)?.[1] ?? '' });
    reader.readAsDataURL(file);
  }

  /** A styled box is often hidden or covered, and only its label can be clicked. */
  function reportChoice(box: HTMLInputElement): void {
    const { x, y, width, height } = box.getBoundingClientRect();
    const isInReach = document.elementFromPoint(x + width / 2, y + height / 2) === box;
    const label = box.labels?.[0];
    if (label && !isInReach) report('click', label);
    else report(box.checked ? 'check' : 'uncheck', box);
  }

  function look(): void {
    isLookDue = false;
    const text = document.body?.innerText.slice(0, LONGEST_SCREEN) ?? '';
    if (text === shown) return;
    shown = text;
    const successes = [...document.querySelectorAll<HTMLElement>('[class*=success]:not(a, button, input)')]
      .map(({ innerText }) => innerText)
      .filter((own) => own && own.length < 200 && text.includes(own));
    send({ kind: 'screen', at: Date.now(), text, successes });
  }

  function on<Name extends keyof WindowEventMap>(
    name: Name,
    listener: (element: HTMLInputElement, event: WindowEventMap[Name]) => void,
  ): void {
    addEventListener(
      name,
      (event) => event.target instanceof Element && listener(event.target as HTMLInputElement, event),
      true,
    );
  }

  new MutationObserver(() => {
    if (!isLookDue) requestAnimationFrame(look);
    isLookDue = true;
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  // A "show password" button changes the field's type.
  on('pointerdown', () => document.querySelectorAll('input[type=password]').forEach((field) => hidden.add(field)));
  on('input', (field) => {
    if (field.type === 'password' || /password|one-time-code|cc-/.test(field.autocomplete ?? '')) hidden.add(field);
    if (field.localName === 'select') report('select', field, field.value);
    else if (field.type === 'checkbox' || field.type === 'radio') reportChoice(field);
    else if (field.type === 'file') reportUpload(field);
    else report('fill', field, field.isContentEditable ? field.innerText : field.value);
  });
  on('keydown', (field, { key, isTrusted }) => {
    if (!isTrusted || key !== 'Enter' || !field.matches('input:not([type=submit], [type=button])')) return;
    pressedAt = Date.now();
    report('press', field, key);
  });
  on('click', (target, { isTrusted, detail }) => {
    // Enter in a field makes the browser click the form's button.
    if (!isTrusted || (detail === 0 && Date.now() - pressedAt < 500)) return;
    const control =
      target.closest('a, button, input, select, textarea, label, summary, [role=button], [contenteditable]') ?? target;
    const isField = control.matches(
      'input:not([type=submit], [type=button], [type=image], [type=reset]), select, textarea, [contenteditable]',
    );
    if (!isField && !(control as HTMLLabelElement).control && !control.matches('html, body')) report('click', control);
  });
}
