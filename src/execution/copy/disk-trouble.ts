import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Reason } from '../../model/parts.js';
import { messageOf } from '../../support/errors.js';
import type { WorkingCopy } from './working-copy.js';

/** Too long for a file system to keep in the file's own entry. */
const PROBE_BYTES = 4096;

/**
 * Tries a write beside the working copy. On a full disk Terraform can leave a plan or a state cut short without a word,
 * and then fail on it in words that do not mention the disk.
 */
export function findDiskTrouble({ mirror }: WorkingCopy): Reason | null {
  const probe = join(dirname(mirror), 'write-probe');
  try {
    // The cell can write here too, so never write through what it may have left.
    rmSync(probe, { recursive: true, force: true });
    writeFileSync(probe, Buffer.alloc(PROBE_BYTES, 1), { flag: 'wx' });
    rmSync(probe);
    return null;
  } catch (error) {
    return {
      code: 'system',
      message: `the working copy cannot be written (see TMPDIR): ${messageOf(error).split(',')[0]}`,
    };
  }
}
