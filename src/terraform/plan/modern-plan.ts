// From 0.12 a plan is a zip whose `tfplan` entry is a protobuf message, planfile.proto in Terraform's source.
import protobuf from 'protobufjs/minimal.js';
import { fromBufferPromise } from 'yauzl';
import { remember } from '../../support/collections.js';
import { decodePlanned } from './msgpack-value.js';
import type { Plan, Planned, PlannedResource } from './planned.js';

/** Every release so far writes 3, although the fields have changed. */
const FORMAT = 3;
const PLAN = { format: 1, resources: 3, outputs: 4 };
/** Up to 1.0 an address is stored in parts, and from 1.1 whole. */
const RESOURCE = {
  module: 1,
  mode: 2,
  type: 3,
  name: 4,
  key: 5,
  index: 6,
  deposed: 7,
  change: 9,
  forcing: 11,
  address: 13,
  previous: 14,
};
const OUTPUT = { name: 1, change: 2, sensitive: 3 };
/** Sensitive paths are stored from 0.15. */
const CHANGE = { action: 1, values: 2, sensitivePaths: 4 };
const STEP = { attribute: 1, key: 2 };
const ACTIONS: Readonly<Record<number, string>> = {
  0: 'no-op',
  1: 'create',
  2: 'read',
  3: 'update',
  5: 'delete',
  6: 'replace',
  7: 'replace',
  8: 'forget',
  9: 'replace',
  10: 'forget-and-create',
};
const QUOTED = /"(?:[^"\\]|\\.)*"/g;
const NOT_MANAGED = /^(module\.[^.]+\.)*(data|ephemeral)\.[^.]+\./;

/** A protobuf message, read by field number. */
class Message {
  private readonly numbers = new Map<number, number>();
  private readonly parts = new Map<number, Uint8Array[]>();

  constructor(data: Uint8Array = Buffer.alloc(0)) {
    const reader = protobuf.Reader.create(data);
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      if ((tag & 7) === 0) this.numbers.set(tag >>> 3, reader.uint32());
      else if ((tag & 7) === 2) remember(this.parts, tag >>> 3, () => []).push(reader.bytes());
      else reader.skipType(tag & 7);
    }
  }

  number(field: number): number | undefined {
    return this.numbers.get(field);
  }

  bytes(field: number): Uint8Array | undefined {
    return this.parts.get(field)?.at(-1);
  }

  text(field: number): string | undefined {
    const bytes = this.bytes(field);
    return bytes && Buffer.from(bytes).toString();
  }

  messages(field: number): Message[] {
    return (this.parts.get(field) ?? []).map((part) => new Message(part));
  }
}

export async function readModernPlan(zip: Buffer): Promise<Plan> {
  const plan = new Message(await extractPlan(zip));
  if (plan.number(PLAN.format) !== FORMAT) throw new Error(`Its format, ${plan.number(PLAN.format)}, is not known.`);
  const resources = plan.messages(PLAN.resources).flatMap((resource) => {
    const name = managedAddress(resource);
    if (name === undefined || resource.text(RESOURCE.deposed)) return [];
    const forcing = resource
      .messages(RESOURCE.forcing)
      .map((path) =>
        path
          .messages(1)
          .flatMap((part) => part.text(STEP.attribute) ?? [])
          .join('.'),
      )
      .filter((names) => names !== '');
    const previous = requote(resource.text(RESOURCE.previous) ?? '');
    return {
      name,
      ...readChange(resource.bytes(RESOURCE.change)),
      forcing,
      from: previous && previous !== name ? previous : undefined,
    };
  });
  const outputs = plan.messages(PLAN.outputs).map((output) => ({
    name: output.text(OUTPUT.name) ?? '',
    ...readChange(output.bytes(OUTPUT.change)),
    ...(output.number(OUTPUT.sensitive) ? { sensitivePaths: [[]] } : {}),
  }));
  return { resources, outputs, legacy: false };
}

async function extractPlan(data: Buffer): Promise<Buffer> {
  const zip = await fromBufferPromise(data, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    if (String(entry.fileName) !== 'tfplan') continue;
    const stream = await zip.openReadStreamPromise(entry);
    return Buffer.concat(await stream.toArray());
  }
  throw new Error('It has no tfplan entry.');
}

function managedAddress(resource: Message): string | undefined {
  const whole = resource.text(RESOURCE.address);
  if (whole !== undefined) return NOT_MANAGED.test(whole.replace(QUOTED, '')) ? undefined : requote(whole);
  if (resource.number(RESOURCE.mode)) return undefined;
  const [module = '', type, name] = [RESOURCE.module, RESOURCE.type, RESOURCE.name].map((part) => resource.text(part));
  if (!type || !name) throw new Error('A resource in it has no address.');
  const key = resource.text(RESOURCE.key) ?? resource.number(RESOURCE.index);
  return `${module && `${requote(module)}.`}${type}.${name}${key === undefined ? '' : `[${JSON.stringify(key)}]`}`;
}

/** Releases quote an instance's key by Go's rules or by HCL's. JSON's give them one spelling. */
function requote(address: string): string {
  const controls: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
  const decodeEscape = (_: string, hex?: string, letter?: string, opener?: string): string => {
    if (hex) return String.fromCodePoint(Number.parseInt(hex.slice(1), 16));
    return letter ? (controls[letter] ?? letter) : `${opener}{`;
  };
  return address.replace(QUOTED, (quoted) =>
    JSON.stringify(quoted.slice(1, -1).replace(/\\(x\w{2}|u\w{4}|U\w{8})|\\(.)|([$%])\3\{/g, decodeEscape)),
  );
}

function readChange(data: Uint8Array | undefined): Omit<PlannedResource, 'name'> {
  const change = new Message(data);
  const code = change.number(CHANGE.action) ?? 0;
  const action = ACTIONS[code] ?? `action-${code}`;
  // The new value comes last. An object that goes away has only its old one.
  const value = action === 'delete' || action === 'forget' ? null : lastValue(change, CHANGE.values);
  const sensitivePaths = change.messages(CHANGE.sensitivePaths).map((path) =>
    path.messages(1).map((step) => {
      const key = step.text(STEP.attribute) ?? lastValue(step, STEP.key);
      return typeof key === 'string' || typeof key === 'number' ? key : null;
    }),
  );
  const old = /^(update|replace|delete)$/.test(action) ? change.messages(CHANGE.values)[0]?.bytes(1) : undefined;
  return { action, value, before: old && decodePlanned(old), sensitivePaths };
}

function lastValue(message: Message, field: number): Planned {
  const msgpack = message.messages(field).at(-1)?.bytes(1);
  return msgpack ? decodePlanned(msgpack) : null;
}
