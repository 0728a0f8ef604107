import { z } from 'zod';
import { cellSchema, probeSchema } from './cell.js';
import { type Infer, listOrEmpty } from './parts.js';
import { scenarioSchema } from './scenario.js';

const moveSchema = z.object({
  kind: z.enum(['lock', 'pin', 'version-file', 'module', 'code']),
  file: z.string(),
  name: z.string().optional().describe('The tool, provider or module call. Absent for code'),
  from: z.string().optional().describe('Absent where it is new, and for code'),
  to: z.string().optional().describe('Absent where it is gone, and for code'),
});
/** One thing that a change moved. */
export type Move = Infer<typeof moveSchema>;

const folderSchema = z.object({
  dir: z.string(),
  state: z.enum(['new', 'deleted', 'broken']).describe('A broken one already fails at the base'),
});
/** A folder whose upgrade from the base cannot be planned. */
export type BaseFolder = Infer<typeof folderSchema>;

export const baseSchema = z.object({
  ref: z.string().describe('As it was named or found'),
  commit: z.string().describe('Where the change branches off from it'),
  moved: listOrEmpty(moveSchema),
  folders: listOrEmpty(folderSchema),
  runs: z
    .object({ scenarios: z.array(scenarioSchema), cells: z.array(cellSchema), probes: z.array(probeSchema) })
    .optional()
    .describe('The scenarios that fail, as they run at the base. What fails there in the same way does not count'),
});
/** The commit that `check` compared the working tree with. */
export type Base = Infer<typeof baseSchema>;
