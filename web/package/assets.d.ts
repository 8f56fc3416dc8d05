// `pack.js` writes this module.

/** The CSS of the element's shadow root. */
export const styles: string;

/** Where each lazy font lies, by the address under which the viewer asks for it. */
export const fonts: Record<string, URL>;
