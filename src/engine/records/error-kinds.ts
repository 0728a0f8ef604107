import type { Diagnostic } from '../../model/diagnostic.js';
import { isFromRule } from '../../terraform/diagnostics.js';

// What the heading of one of Terraform's own errors says about where to look. These can only bring an assumption
// under suspicion, or pick which run to make. A run, and never one of these, is what clears a value of ours.

/** About how the code is written, so the values in the expression are unlikely to matter. */
export const ABOUT_CODE =
  /^(Unsupported argument|Unsupported block type|Reference to undeclared|Call to unknown function|Output refers to sensitive|Cycle:|Self-referential|Invalid resource type|Invalid data source|Missing resource instance key|Cross-package move|(Too many|Not enough) function arguments)|invalid or unknown key|unknown function called/;

/** Depends on a provider's schema, which for an inferred one is our guess. */
export const ABOUT_SCHEMA =
  /^(Unsupported (argument|block type|attribute)|Incorrect attribute value type|Missing required argument|Invalid (index|resource type|data source)|(Insufficient|Too many) .* blocks|Duplicate .* block|Inconsistent conditional)/;

/** About a plugin itself. */
export const ABOUT_PLUGIN =
  /^(Plugin (did not respond|error)|Request cancelled|Failed to load plugin schemas|Could not load plugin)|rpc error: /;

/** About a plan or a read, which is ours unless the real provider gave it. */
export const ABOUT_ANSWER = /^Provider (produced|returned)|diffs didn't match during apply/;

/** We offer every provider that we find and check its pins, so one that is lacking is one that we overlooked. */
export const PROVIDER_LACKING =
  /^(Failed to (query available|resolve) provider packages|Failed to install provider|Missing required providers?\.?$|missing provider "|error satisfying plugin requirements|Inconsistent dependency lock file)/;

/** Our SSH server refuses an upload or a script only for its path. */
export const ABOUT_REMOTE_PATH = /Upload failed|Failed to upload script|error executing "/;

export const NOT_YET_KNOWN = /cannot be (determined|computed)|known only after apply/;

export const UNSET_IN_TEST = /^(No value for required variable|Required variable not set)/;

/** One more file could cure it, by holding a declaration, a module, a variable's value or a provider's configuration. */
export const SOMETHING_LACKING =
  /^(Reference to (undeclared|undefined|unknown)|Unreadable module (sub)?directory|Module not (found|installed)|No value for required variable|Required variable not set|Unassigned variable|Provider configuration not present|Missing required provider configuration|Invalid provider configuration$|missing provider |Missing .* (to|for) override|Configuration for import target does not exist|Import block target does not exist)|unknown (variable|resource|module|local value)\b.* referenced|no local value of this name|provider alias must be defined/;

const MISSING_FILE =
  /[Nn]o file exists at "([^"]+)"|[Nn]o file exists at (.+?)(?:;|\.?$)|(?:open|stat) (.+?): no such file or directory|could not archive missing (?:file|directory): (\S+)/m;

/** The path of the file that an error says is missing. */
export function missingFileOf(message: string): string | undefined {
  return MISSING_FILE.exec(message)
    ?.slice(1)
    .find((group) => group !== undefined)
    ?.replace(/^(\.\/)+/, '');
}

/** An error's text, without the module's own `error_message`. Terraform ends that of a validation with its position. */
export function messageOfError({ summary, detail }: Diagnostic): string {
  if (!isFromRule({ summary })) return `${summary}\n${detail}`;
  const position = /This was checked by the validation rule at \S+$/.exec(detail.trim())?.[0];
  return summary === 'Invalid value for variable' && position ? `${summary}\n${position}` : summary;
}
