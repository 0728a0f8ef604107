/** A file that a provisioner uploaded to our SSH server, or a script that it asked the server to run. */
export interface ProvisionerAction {
  readonly kind: 'upload' | 'script';
  readonly path: string;
  readonly content: Uint8Array;
}
