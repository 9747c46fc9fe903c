declare module '*.css?raw' {
  const text: string;
  export default text;
}

/** The part of Hermes Desktop's SDK that is used. A name that an older SDK lacks would fail the whole module. */
declare module '@hermes/plugin-sdk' {
  export const host: {
    navigate(path: string): void;
    notify(notice: { kind: 'info' | 'error'; message: string }): void;
  };
}
