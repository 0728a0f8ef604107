import { z } from 'zod';
import { configSchema } from './schema.js';
import { EXTENSION_PREFIX } from './schema-parts.js';

/** The JSON Schema of matrix.yml, for editors. Draft 7 is the newest that all of them read. */
export function matrixJsonSchema(): object {
  const schema = z.toJSONSchema(configSchema.nullable(), {
    target: 'draft-7',
    io: 'input',
    override: ({ jsonSchema }) => {
      if (jsonSchema.additionalProperties === false) jsonSchema.patternProperties = { [`^${EXTENSION_PREFIX}`]: {} };
    },
  });
  return { title: 'matrix.yml', description: 'The scenarios and releases that tfmatrix runs.', ...schema };
}
