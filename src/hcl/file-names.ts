/** Terraform skips hidden files and editors' leftovers. */
export function isConfigFile(name: string): boolean {
  return /^[^.#].*\.(tf|tofu)(\.json)?$/.test(name);
}

export function isTofuFile(file: string): boolean {
  return /\.tofu(test\.hcl|(test)?\.json)?$/.test(file);
}

export function isOverrideFile(name: string): boolean {
  return /(^|_)override\.(tf|tofu)(\.json)?$/.test(name);
}

/** Terraform reads these from a root module's folder without being told to. */
export function isAutoVarFile(name: string): boolean {
  return /^(terraform|.*\.auto)\.tfvars(\.json)?$/.test(name);
}

export function isTestFile(name: string): boolean {
  return /\.(tf|tofu)test\.(hcl|json)$/.test(name);
}

export function isMockDataFile(name: string): boolean {
  return /\.(tf|tofu)mock\.(hcl|json)$/.test(name);
}
