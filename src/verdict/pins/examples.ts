/** Whether a relative folder is, or lies in, one that is named as examples and tests are. */
export function isExampleFolder(dir: string): boolean {
  return /(^|\/)(examples?|tests?)(\/|$)/.test(dir);
}
