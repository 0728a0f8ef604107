import type * as Now from 'tfmatrix';
import type * as Before from './old.js';

/** The results that a program gets from the library and passes back, each beside what it is today. */
type PassedBack = [Before.Report, Now.Report] | [Before.PinSearch, Now.PinSearch] | [Before.PinEdit, Now.PinEdit];

/** What a program holds today in place of an old result, or `never` for a type that it builds itself. */
type ResultFor<Old, Pair = PassedBack> = Pair extends [infer Was, infer Is] ? (Old extends Was ? Is : never) : never;

/** `in` is a value that the program builds, `out` one that it reads. */
type Flow = 'in' | 'out';
type Flip<Way> = Way extends 'in' ? 'out' : 'in';

type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };
type Opaque = string | number | boolean | null | undefined | Date | AbortSignal | Uint8Array;

type KindOf<T> = T extends string
  ? 'string'
  : T extends number
    ? 'number'
    : T extends boolean
      ? 'boolean'
      : T extends null | undefined
        ? T
        : T extends readonly unknown[]
          ? 'array'
          : T extends Promise<unknown>
            ? 'promise'
            : 'object';

type RequiredKeys<T> = { [Key in keyof T]-?: object extends Pick<T, Key> ? never : Key }[keyof T];

/**
 * The paths at which a program that was written against `Old` no longer compiles against `New`, or `never`.
 * Assignability cannot tell: it misses an optional field that is gone, and refuses a new member of a union.
 */
export type Broken<Old, New, Way extends Flow = 'out', Path extends string = ''> = [Json] extends [Old]
  ? [Way extends 'out' ? Json : Old] extends [New]
    ? never
    : Path
  : Way extends 'out'
    ? // A field that is now always there can still be read by a program that allows for its absence.
      ([KindOf<New>] extends [KindOf<Old>] ? never : Path) | InMember<Exclude<Old, undefined>, New, Way, Path>
    : InMember<Old, New, Way, Path>;

type InMember<Old, New, Way extends Flow, Path extends string> = Old extends Opaque
  ? Old extends New
    ? never
    : Path
  : Old extends Promise<infer Was>
    ? [New] extends [Promise<infer Is>]
      ? Broken<Was, Is, Way, Path>
      : Path
    : Old extends readonly unknown[]
      ? InList<Old, Extract<New, readonly unknown[]>, Way, Path>
      : Old extends (...args: infer Args) => infer Result
        ? InCall<Args, Result, NonNullable<New>, Way, Path>
        : Old extends new (
              ...args: infer Args
            ) => infer Made
          ? [New] extends [new (...args: infer Takes) => infer Makes]
            ? InCall<Args, Omit<Made, 'cause'>, (...args: Takes) => Makes, Way, Path>
            : Path
          : [Way, ResultFor<Old>] extends ['out', unknown] | ['in', never]
            ? InObject<Old, Counterpart<Old, New>, Way, Path>
            : ResultFor<Old> extends New
              ? never
              : Path;

type InList<Old extends readonly unknown[], New extends readonly unknown[], Way extends Flow, Path extends string> = [
  New,
] extends [never]
  ? Path
  : `${Way}: ${Access<Old>} to ${Access<New>}` extends 'out: mutable to readonly' | 'in: readonly to mutable'
    ? Path
    : Broken<Old[number], New[number], Way, `${Path}[]`>;

type Access<List> = List extends unknown[] ? 'mutable' : 'readonly';

type InCall<Args extends unknown[], Result, New, Way extends Flow, Path extends string> = [New] extends [
  (...args: infer Takes) => infer Gives,
]
  ?
      | InObject<Positions<Args>, Positions<Takes>, Flip<Way>, `${Path}()`>
      // biome-ignore lint/suspicious/noConfusingVoidType: a result that nobody could use may become anything.
      | ([Result] extends [void] ? never : Broken<Result, Gives, Way, `${Path}=>`>)
  : Path;

type Positions<Args> = Omit<Args, keyof unknown[]>;

/** The members of a union that stand for an old member: those with its tag, or else with its required keys. */
type Counterpart<Old, New> = Old extends { type: infer Tag } | { kind: infer Tag }
  ? New extends { type: infer Own } | { kind: infer Own }
    ? [Tag] extends [Own]
      ? New
      : never
    : never
  : Extract<Exclude<New, Opaque>, Record<RequiredKeys<Old> & RequiredKeysOfAny<New> & string, unknown>>;

type RequiredKeysOfAny<T> = T extends Opaque ? never : RequiredKeys<T>;

type InObject<Old, New, Way extends Flow, Path extends string> = [New] extends [never]
  ? Path
  :
      | (Way extends 'in' ? `${Path}.${Exclude<RequiredKeys<New>, RequiredKeys<Old>> & string}` : never)
      | {
          [Key in keyof Old & string]: Key extends keyof New
            ? Broken<Old[Key], New[Key], Way, `${Path}.${Key}`>
            : `${Path}.${Key}`;
        }[keyof Old & string];
