import { createElement, type ElementType, type Key, type ReactElement } from 'react';

export { Fragment } from 'react';

/** Hermes's web dashboard lends React, but not its JSX runtime. */
export const jsx = (type: ElementType, props: object, key?: Key): ReactElement =>
  createElement(type, key === undefined ? props : { ...props, key });
export const jsxs = jsx;
