import { writeFileSync } from 'node:fs';
import { matrixJsonSchema, reportJsonSchema } from '../dist/index.js';

for (const [name, schema] of Object.entries({ matrix: matrixJsonSchema(), report: reportJsonSchema() })) {
  writeFileSync(new URL(`../schemas/${name}.schema.json`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
}
