/** Something that a provisioner did to a machine. */
export interface Deed {
  readonly kind: 'upload' | 'script';
  readonly path: string;
  readonly content: Uint8Array;
}
