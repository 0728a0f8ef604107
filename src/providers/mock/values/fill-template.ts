import { createHash } from 'node:crypto';

export interface TemplateInput {
  readonly owner: string;
  /** Everything that should make this value differ from another. */
  readonly seed: string;
  /** Its place in a list. */
  readonly index: number;
  readonly isInstance?: boolean;
}

const AWS_REGIONS = ['us-east-1', 'us-west-2', 'eu-west-1'];

/** Replaces `{name}`, `{hex17}` and the like. Other braces stay, so a template may be JSON. */
export function fillTemplate(template: string, { owner, seed, index, isInstance }: TemplateInput): string {
  const bytes = (length: number): Buffer => createHash('shake256', { outputLength: length }).update(seed).digest();
  const hex = (digits: number): string => bytes(digits).toString('hex').slice(0, digits);
  const words = owner.split('_');
  const fillers: Record<string, () => string | number | undefined> = {
    // Short, lower case and starting with a letter: a valid name almost everywhere.
    name: () => `mock${hex(isInstance ? 10 : 6)}`,
    digits: () => String(bytes(8).readBigUInt64BE() | (1n << 63n)).slice(0, 18),
    account: () => String(bytes(8).readBigUInt64BE() | (1n << 63n)).slice(-12),
    host: () => [...bytes(2)].map((byte) => 4 + (byte % 250)).join('.'),
    service: () => words[1] ?? 'mock',
    kind: () => words.at(-1),
    i: () => index,
    n: () => index + 1,
    n16: () => (index * 16) % 256,
    letter: () => String.fromCharCode(97 + (index % 26)),
    awsRegion: () => AWS_REGIONS[index % AWS_REGIONS.length],
    uuid: () => hex(30).replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-8$4-'),
    // Of text, since base64decode() refuses anything else.
    base64: () => Buffer.from(`mock${hex(20)}`).toString('base64'),
    sshKey: () => sshKeyOf(bytes(254)),
  };
  return template.replace(/\{(?:(hex|HEX)(\d+)|pem:([A-Z ]+)|(\w+))\}/g, (whole, digits, length, label, name) => {
    if (digits) return digits === 'HEX' ? hex(Number(length)).toUpperCase() : hex(Number(length));
    if (label) return `-----BEGIN ${label}-----\n${bytes(48).toString('base64')}\n-----END ${label}-----\n`;
    return String(fillers[name]?.() ?? whole);
  });
}

/** Parses as a 2048-bit RSA key, which Azure checks. No private key goes with it. */
function sshKeyOf(filler: Buffer): string {
  const modulus = Buffer.concat([Buffer.from([0, 0xc1]), filler, Buffer.from([1])]);
  const fields = [Buffer.from('ssh-rsa'), Buffer.from([1, 0, 1]), modulus];
  const blob = fields.flatMap((field) => [Buffer.from([0, 0, field.length >> 8, field.length & 0xff]), field]);
  return `ssh-rsa ${Buffer.concat(blob).toString('base64')} mock`;
}
