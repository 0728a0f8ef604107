import { TERRAFORM_TREE } from '../../../module/hazards/rule.js';

/** A changelog covers one series, up to the release that it is read at. */
export function changelog(version: string): string {
  return `${TERRAFORM_TREE}/v${version}/CHANGELOG.md`;
}

export function tofuChangelog(version: string): string {
  return `https://github.com/opentofu/opentofu/blob/v${version}/CHANGELOG.md`;
}

export function upgradeGuide(series: string, section: string): string {
  return `${TERRAFORM_TREE}/v1.1.9/website/docs/language/upgrade-guides/${series}.mdx#${section}`;
}
