import fc from 'fast-check';
import protobuf from 'protobufjs';
import { expect, test } from 'vitest';
import { defineMessage, EMPTY } from '../../../../src/providers/mock/grpc/proto.js';

const ours = defineMessage({
  list: [20, 'bytes[]'],
  text: [1, 'string'],
  count: [3, 'uint32'],
  flag: [4, 'bool'],
  data: [2, 'bytes'],
});
const theirs = protobuf
  .parse(`message Whole {
    optional string text = 1; optional bytes data = 2; optional uint32 count = 3; optional bool flag = 4;
    optional double other = 5; optional int64 wide = 6; optional string more = 7; repeated bytes list = 20;
  }`)
  .root.lookupType('Whole');

const bytes = fc.uint8Array({ maxLength: 300 }).map((some) => Buffer.from(some));
const messages = fc.record(
  { text: fc.string({ unit: 'grapheme' }), data: bytes, count: fc.nat(), flag: fc.boolean(), list: fc.array(bytes) },
  { requiredKeys: [], noNullPrototype: true },
);

test('a message has the bytes that protobufjs gives it, since cached answers are named by those', () => {
  fc.assert(
    fc.property(messages, (message) => void expect(ours.encode(message)).toEqual(theirs.encode(message).finish())),
  );
});

test('reading skips the fields that are not declared, and fills in those that are absent', () => {
  const absent = { text: '', data: EMPTY, count: 0, flag: false, list: [] };
  fc.assert(
    fc.property(messages, (message) => {
      const sent = theirs.encode({ ...message, other: 1.5, wide: -1, more: 'x' }).finish();
      expect(ours.decode(sent)).toEqual({ ...absent, ...message });
    }),
  );
});

test('an empty nested message is passed on, and an absent one stays absent', () => {
  const passOn = (sent) => [...ours.encode({ data: ours.decode(Buffer.from(sent)).data })];
  expect(passOn([0x12, 0])).toEqual([0x12, 0]);
  expect(passOn([])).toEqual([]);
});

test('a message that was cut short is refused', () => {
  expect(() => ours.decode(ours.encode({ data: Buffer.from('abc') }).subarray(0, -1))).toThrow(RangeError);
});
