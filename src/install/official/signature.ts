import type { PartialConfig, PublicKey } from 'openpgp';
import { messageOf, Trouble } from '../../support/errors.js';

/** HashiCorp's key of 2014, which leaked and was revoked in April 2021. */
const REVOKED = '91A6E7F85D05C65630BEF18951852D87348FFC4C';

const MD5 = 1;
const LENIENT: PartialConfig = {
  allowInsecureVerificationWithReformattedKeys: true,
  rejectPublicKeyAlgorithms: new Set(),
  rejectMessageHashAlgorithms: new Set([MD5]),
  minRSABits: 1024,
};

const BLOCK = /-----BEGIN PGP PUBLIC KEY BLOCK-----[\s\S]*?-----END PGP PUBLIC KEY BLOCK-----/g;

export function fingerprintOfKey(key: PublicKey): string {
  return key.getFingerprint().toUpperCase();
}

/** Every usable key in armored text or a binary export. openpgp by itself reads only the first block. */
export async function readPublicKeys(content: string | Uint8Array): Promise<PublicKey[]> {
  const { readKeys } = await import('openpgp');
  const text = typeof content === 'string' ? content : new TextDecoder().decode(content);
  const reads = text.match(BLOCK)?.map((armoredKeys) => readKeys({ armoredKeys })) ?? [
    readKeys({ binaryKeys: Buffer.from(content) }),
  ];
  const keys = await Promise.all(reads.map((read) => read.catch(() => [])));
  return keys.flat().filter((key) => fingerprintOfKey(key) !== REVOKED);
}

export interface SignedFile {
  /** For the message. */
  readonly name: string;
  readonly content: Uint8Array;
  readonly signature: Uint8Array;
}

/**
 * Rejects with `Trouble` unless one of the keys made the detached signature. `isProvider` goes by Terraform's rules for
 * a key from a registry, which may have expired, be DSA, or sign with SHA-1.
 */
export async function verifySignature(file: SignedFile, keys: readonly PublicKey[], isProvider = false): Promise<void> {
  const { createMessage, readSignature, verify } = await import('openpgp');
  const text = new TextDecoder().decode(file.signature);
  const reasons = new Set<string>();
  // Given together, two blocks of one key would hide each other.
  for (const key of keys) {
    try {
      if (isProvider) ignoreExpiry(key);
      await verify({
        message: await createMessage({ binary: file.content }),
        signature: await (text.startsWith('-----BEGIN')
          ? readSignature({ armoredSignature: text })
          : readSignature({ binarySignature: file.signature })),
        verificationKeys: key,
        // Without this, verify() resolves on tampered data.
        expectSigned: true,
        ...(isProvider && { config: LENIENT }),
      });
      return;
    } catch (error) {
      reasons.add(messageOf(error).replace(/^Error verifying [a-z ]+: /, ''));
    }
  }
  const why = [...reasons].join('; ') || 'there is no usable key';
  throw new Trouble('verification', `The signature of ${file.name} is not valid: ${why}`);
}

/** A self-signature is checked by its bytes, so it stays valid. A revocation still counts. */
function ignoreExpiry({ users, subkeys }: PublicKey): void {
  for (const signature of [
    ...users.flatMap((user) => user.selfCertifications),
    ...subkeys.flatMap((key) => key.bindingSignatures),
  ])
    signature.keyNeverExpires = true;
}
