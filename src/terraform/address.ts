/** `module.a.aws_vpc.b` for `module.a["x"].aws_vpc.b[0]`. */
export function withoutKeys(address: string): string {
  return address.replace(/\[(?:"(?:[^"\\]|\\.)*"|\d+)\]/g, '');
}

/** Of a managed resource. */
export function typeOfAddress(address: string): string {
  return (
    withoutKeys(address)
      .replace(/^(module\.[^.]+\.)*/, '')
      .split('.')[0] ?? ''
  );
}
