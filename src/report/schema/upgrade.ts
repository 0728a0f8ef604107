import { z } from 'zod';
import { ACTIONS, BREAK_KINDS, UPGRADE_STATUSES } from '../../verdict/upgrades/upgrade.js';
import { cell } from './cell.js';
import { list, strings, text, whole } from './parts.js';

const side = z.record(z.string(), z.string()).describe("Versions by terraform, tofu or a provider's name, and ref");
const status = z.enum(UPGRADE_STATUSES);

export const upgrade = cell
  .pick({
    scenario: true,
    step: true,
    reason: true,
    diagnostics: true,
    suspects: true,
    log: true,
    cached: true,
    durationMs: true,
  })
  .extend({
    id: z.string(),
    from: side,
    via: list(side),
    to: side,
    status,
    changes: z.array(
      z.object({
        address: z.string(),
        action: z.enum(ACTIONS),
        attributes: strings.describe('Those that force a replacement, or that an update changes'),
        from: z.string().optional().describe('Its address before'),
        doubt: z.string().optional().describe('Why it may come from tfmatrix, or be graver than it shows'),
      }),
    ),
    leftOut: whole.default(0).describe('The changes that the old side also shows against itself'),
    breaks: list(z.object({ kind: z.enum(BREAK_KINDS), dir: z.string(), name: z.string(), message: z.string() })),
    moved: list(z.object({ dir: z.string(), text: z.string() })).describe('moved blocks that a run showed to work'),
    stops: z
      .object({ via: z.array(side), status })
      .optional()
      .describe('The releases to apply on the way, with which it does not fail'),
    repro: text,
  });
