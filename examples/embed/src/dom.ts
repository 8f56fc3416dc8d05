/** The element of this tag that the page is known to have. */
export function find<Tag extends keyof HTMLElementTagNameMap>(within: string, tag: Tag, name = "") {
  const selector = `${within} ${tag}${name && `[name=${name}]`}`;
  const element = document.querySelector<HTMLElementTagNameMap[Tag]>(selector);
  if (!element) throw new Error(`the page has no ${selector}`);
  return element;
}
