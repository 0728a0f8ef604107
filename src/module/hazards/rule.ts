import { blocksOf } from '../../hcl/query.js';
import type { Block, HclFile } from '../../hcl/syntax.js';
import type { Hazard } from '../../model/scenario.js';

/** What a rule may know of the scenario's own folder. */
export interface Root {
  /** The files that OpenTofu reads, overrides last. */
  readonly tofuFiles: readonly HclFile[];
  /** The names under `env:`. */
  readonly env: readonly string[];
}

/** One documented change that no step shows. */
export interface HazardRule extends Pick<Hazard, 'id' | 'affects' | 'tool' | 'source'> {
  /** The places in a file that it affects. `folder` holds all the files of that module. */
  find(file: HclFile, folder: readonly HclFile[], root: Root): Promise<Pick<Hazard, 'line' | 'message'>[]>;
}

export const TERRAFORM_TREE = 'https://github.com/hashicorp/terraform/blob';

export interface RemoteProvisioner {
  readonly provisioner: Block;
  /** Its own connection block, then its resource's. */
  readonly connections: readonly Block[];
}

/** The provisioners of a file that connect to another machine. */
export function remoteProvisioners(file: HclFile): RemoteProvisioner[] {
  return [...blocksOf(file, 'resource'), ...blocksOf(file, 'removed')].flatMap((resource) =>
    blocksOf(resource, 'provisioner')
      .filter(({ labels }) => labels[0] === 'file' || labels[0] === 'remote-exec')
      .map((provisioner) => ({
        provisioner,
        connections: [...blocksOf(provisioner, 'connection'), ...blocksOf(resource, 'connection')],
      })),
  );
}
