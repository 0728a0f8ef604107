import { realpathSync } from 'node:fs';
import { Repository } from '../module/checkout.js';
import { createReach, pathsOf } from '../module/files/changes.js';
import { isInside } from '../support/paths.js';
import type { Session } from './session.js';

/** The session with only the scenarios that a change since a git ref can reach. */
export async function keepChanged(session: Session, ref: string): Promise<Session> {
  const { matrix, env, signal, scenarios } = session;
  const repository = new Repository(matrix.baseDir, env, signal, '--changed');
  const { changed, ignored } = await repository.changesSince(ref);
  const isConfigChanged =
    matrix.file !== null && [matrix.file, realpathSync(matrix.file)].some((file) => changed.includes(file));
  const reached = scenarios.filter(({ scenario, whole: { tree, inputs }, project }) => {
    // Git cannot say whether these have changed.
    const isUnseen = (path: string): boolean =>
      !path.includes('/.terraform/remote/') &&
      (!isInside(repository.dir, path) || ignored.some((some) => isInside(some, path)));
    return (
      isConfigChanged ||
      pathsOf(scenario, project).some(isUnseen) ||
      changed.some(createReach(scenario, tree, inputs, project))
    );
  });
  const names = scenarios.filter((some) => !reached.includes(some)).map(({ scenario }) => scenario.name);
  return { ...session, scenarios: reached, unreached: { ref, scenarios: names } };
}
