import protobuf from 'protobufjs/minimal.js';

/** Nested messages are declared as bytes, so that what we only pass on is never decoded. */
interface FieldTypes {
  string: string;
  bool: boolean;
  uint32: number;
  bytes: Uint8Array;
  'bytes[]': readonly Uint8Array[];
}

type Fields = Readonly<Record<string, readonly [id: number, type: keyof FieldTypes]>>;
type Message<Declared extends Fields> = { readonly [Name in keyof Declared]: FieldTypes[Declared[Name][1]] };

export interface Codec<Declared extends Fields> {
  /** A field that is absent reads as empty, false or 0. */
  decode(bytes: Uint8Array): Message<Declared>;
  encode(message: Partial<Message<Declared>>): Uint8Array;
}

export const EMPTY: Uint8Array = Buffer.alloc(0);

const ABSENT = { string: '', bool: false, uint32: 0, bytes: EMPTY };
const VARINT = 0;
const LENGTH_FIRST = 2;

/** protobufjs's own message types compile code on first use, which took longer than all the messages of a run. */
export function defineMessage<const Declared extends Fields>(declared: Declared): Codec<Declared> {
  const fields = Object.entries(declared)
    .map(([name, [id, type]]) => ({
      name,
      type,
      tag: (id << 3) | (type === 'bool' || type === 'uint32' ? VARINT : LENGTH_FIRST),
    }))
    .sort((a, b) => a.tag - b.tag);
  const byTag = new Map(fields.map((field) => [field.tag, field]));
  return {
    decode(bytes) {
      const message: Record<string, unknown> = {};
      for (const { name, type } of fields) message[name] = type === 'bytes[]' ? [] : ABSENT[type];
      const reader = protobuf.Reader.create(bytes);
      while (reader.pos < reader.len) {
        const tag = reader.uint32();
        const field = byTag.get(tag);
        if (!field) reader.skipType(tag & 7);
        else if (field.type === 'bytes[]') (message[field.name] as Uint8Array[]).push(reader.bytes());
        else message[field.name] = reader[field.type]();
      }
      return message as Message<Declared>;
    },
    encode(message) {
      const writer = protobuf.Writer.create();
      for (const { name, type, tag } of fields) {
        const value = message[name];
        // To Terraform an empty nested message is not the same as none.
        if (value === undefined || value === EMPTY) continue;
        if (type !== 'bytes[]') writer.uint32(tag)[type](value as never);
        else for (const item of value as Uint8Array[]) writer.uint32(tag).bytes(item);
      }
      return writer.finish();
    },
  };
}
