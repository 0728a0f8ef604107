// fuzz.mjs PARSER RUNS [SAMPLE FILE...]: feeds one of our parsers seeded mutations of valid input, in a process of its own.
import { readFileSync, writeFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { fromBufferPromise } from 'yauzl';
import { ZipFile } from 'yazl';
import { parseNode } from '../../dist/hcl/expression.js';
import { scanExpression, scanHcl } from '../../dist/hcl/scan.js';
import { findTraversals } from '../../dist/hcl/traversals.js';
import { decodeGob } from '../../dist/support/wire/gob-decode.js';
import { YamuxSession } from '../../dist/support/wire/yamux.js';
import { readPlan } from '../../dist/terraform/plan/read-plan.js';
import { parseConstraint, satisfies } from '../../dist/versions/constraint.js';
import { findAllowedVersion } from '../../dist/versions/provider-constraint.js';

const [name, runs, ...files] = process.argv.slice(2);
const SLOWEST_MS = 10_000;
const SCRAPS = [
  '${',
  '%{',
  '}',
  '{',
  '[',
  '(',
  '"',
  '\\',
  '<<A\n',
  '/*',
  '\n',
  '~>',
  ',',
  '-',
  '\xff',
  '\xf8\x7f\xff\xff\xff\xff\xff\xff\xff',
  '\xdd\xff\xff\xff\xff',
  '\0',
];
let state = 1;
const below = (limit) => {
  state = (state * 48_271) % 2_147_483_647;
  return state % limit;
};

function mutate(sample) {
  let bytes = sample;
  for (let edits = 1 + below(4); edits > 0; edits--) {
    const [at, length] = [below(bytes.length + 1), below(24)];
    const scrap = Buffer.from(SCRAPS[below(SCRAPS.length)], 'latin1');
    const [put, cut] = [
      [Buffer.of(below(256)), 1],
      [scrap, 0],
      [scrap, scrap.length],
      [Buffer.alloc(0), length],
      [Buffer.alloc(0), below(8) === 0 ? bytes.length : 1],
      [Buffer.concat(Array(below(40) === 0 ? 3000 : 2).fill(below(2) ? scrap : bytes.subarray(at, at + length))), 0],
    ][below(6)];
    bytes = Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]);
  }
  return bytes;
}

async function mutateMember(sample) {
  const [from, to] = [await fromBufferPromise(sample), new ZipFile()];
  for await (const entry of from.eachEntry())
    if (entry.fileName === 'tfplan')
      to.addBuffer(mutate(await buffer(await from.openReadStreamPromise(entry))), 'tfplan', { compress: false });
  to.end();
  return buffer(to.outputStream);
}

function yamuxSample() {
  const frames = [];
  const client = new YamuxSession((frame) => frames.push(frame));
  for (const text of ['one', 'two']) client.open(() => {})(Buffer.from(text.repeat(9)));
  return Buffer.concat(frames);
}

/** Each with its samples, and the only error that it may throw. */
const PARSERS = {
  hcl: {
    read(bytes, index) {
      const text = bytes.toString();
      return [scanExpression(text), findTraversals(text), scanHcl(files[index], text).error].at(-1);
    },
  },
  expressions: {
    samples: [
      '{ for k, v in var.a[*].b : "${k}-%{ if !v }c%{ else }d%{ endif }" => f(v.*.e, [-1.5]...)... if v.0 >= 2 }',
      'a ? { b = (1 + 2) * 3\n"c": p::q::r(null) } : <<-A\n  %{ for d in e ~}${d}%{ endfor }\n  A',
    ].map((text) => Buffer.from(text)),
    read: (bytes) => parseNode(bytes.toString()).kind === 'unparsed',
  },
  constraints: {
    samples: ['>= 1.2.3, < 2.0.0-rc1+a, != 1.5', '~> 0.11.14', 'v1'].map((text) => Buffer.from(text)),
    read(bytes) {
      const text = bytes.toString();
      for (const dialect of ['classic', 'modern']) findAllowedVersion([text], dialect);
      return parseConstraint(text) ? void satisfies(text, '1.5.7') : 'malformed';
    },
  },
  gob: {
    error: 'GobError',
    prepare: (bytes) => bytes.subarray('tfplan\x02'.length),
    read: (bytes) => void decodeGob(bytes),
  },
  yamux: {
    error: 'YamuxError',
    samples: name === 'yamux' ? [yamuxSample()] : [],
    read(bytes) {
      const session = new YamuxSession(
        () => {},
        (write) => write,
      );
      for (let at = 0; at < bytes.length; at += 7) session.receive(bytes.subarray(at, at + 7));
    },
  },
  plans: {
    error: 'Trouble',
    // A checksum would refuse almost any change to a zip file, so most changes are to the plan inside it.
    change: async (sample) => (sample[0] === 0x50 && below(4) > 0 ? mutateMember(sample) : mutate(sample)),
    async read(bytes) {
      writeFileSync('plan', bytes);
      await readPlan('plan', { secrets: [], sensitiveNames: new Set(), paths: {} });
    },
  },
};

const {
  read,
  error: expected,
  change = mutate,
  prepare = (bytes) => bytes,
  samples = files.map((file) => prepare(readFileSync(file))),
} = PARSERS[name];
const counts = { accepted: 0, refused: 0 };
for (let run = 0; run < Number(runs); run++) {
  const index = below(samples.length);
  const [bytes, started] = [await change(samples[index]), performance.now()];
  try {
    counts[(await read(bytes, index)) ? 'refused' : 'accepted']++;
  } catch (error) {
    if (error.name !== expected)
      throw new Error(`run ${run}: ${bytes.toString('base64').slice(0, 2000)}`, { cause: error });
    counts.refused++;
  }
  if (performance.now() - started > SLOWEST_MS) throw new Error(`run ${run} hangs`);
}
console.log(JSON.stringify({ ...counts, megabytes: process.resourceUsage().maxRSS / 1024 }));
