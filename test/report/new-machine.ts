import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { temporaryDir } from '../helpers/environment.js';

/** Lays a scratch folder over this machine's root, in a mount namespace. The temporary folder stays the real one. */
const MOUNT = `
  mount -t overlay overlay -o "lowerdir=/,upperdir=$0/upper,workdir=$0/work" "$0/root"
  for dir in /dev /proc /sys ${tmpdir()}; do mount --rbind $dir "$0/root$dir"; done
  here=$PWD; cd "$0/root"`;

const BECOME_A_RUNNER = `
  dpkg --remove --force-depends bubblewrap
  command -v sudo || { apt-get update -qq && apt-get install -y -qq sudo; }
  useradd --create-home runner
  echo 'runner ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/runner
  chmod o+x /root`;

/**
 * A throw-away copy of this Debian machine that is like a hosted runner: a user with sudo, and no bubblewrap. It needs
 * root, and changes nothing here. Returns the words that run a command there, as that user, who owns `folders`.
 */
export function createMachine({ allowsUserNamespaces }) {
  const dir = temporaryDir();
  for (const name of ['upper', 'work', 'root']) mkdirSync(join(dir, name));
  // The kernel refuses a user namespace to a process in a chroot.
  const enter = allowsUserNamespaces ? 'pivot_root . mnt; umount -l /mnt; exec' : 'exec chroot .';
  const asRoot = ['unshare', '-m', 'sh', '-ec', `${MOUNT}; ${enter} env -C "$here" "$@"`, dir];
  execFileSync(asRoot[0], [...asRoot.slice(1), 'sh', '-ec', BECOME_A_RUNNER], { cwd: '/', stdio: 'pipe' });
  const asRunner = ['setpriv', '--reuid=runner', '--regid=runner', '--clear-groups', 'env', 'HOME=/home/runner'];
  return (folders) => [...asRoot, 'sh', '-ec', `chown -R runner ${folders.join(' ')}; exec "$@"`, 'sh', ...asRunner];
}
