/** `module.a.aws_vpc.b` for `module.a["x"].aws_vpc.b[0]`. */
export function withoutKeys(address: string): string {
  return address.replace(/\[(?:"(?:[^"\\]|\\.)*"|\d+)\]/g, '');
}

/** Changes each string key of an address that is quoted as JSON is. */
export function replaceKeys(address: string, change: (key: string) => string): string {
  return address.replace(/"(?:[^"\\]|\\.)*"/g, (key) => JSON.stringify(change(JSON.parse(key) as string)));
}

/** Of a managed resource. */
export function typeOfAddress(address: string): string {
  return (
    withoutKeys(address)
      .replace(/^(module\.[^.]+\.)*/, '')
      .split('.')[0] ?? ''
  );
}

const KEY = /(?:\[(?:"(?:[^"\\]|\\.)*"|\d+)\])?/.source;
const OBJECT = new RegExp(`^((?:module\\.[^.[]+${KEY}\\.)*[^.]+\\.[^.[]+${KEY})\\.?(.*)$`, 's');

/** `aws_vpc.a[0]` and `tags.Name` for `aws_vpc.a[0].tags.Name`. */
export function splitAttribute(leaf: string): { address: string; attribute: string } {
  const [, address = leaf, attribute = ''] = OBJECT.exec(leaf) ?? [];
  return { address, attribute };
}
