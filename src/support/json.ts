import { mapValues } from './collections.js';

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Changes every string in a value, but no key. */
export function mapText(value: Json, change: (text: string) => string): Json {
  if (typeof value === 'string') return change(value);
  if (isJsonObject(value)) return mapValues(value, (item) => mapText(item, change));
  return Array.isArray(value) ? value.map((item: Json) => mapText(item, change)) : value;
}

/** Lays one value over another: objects are joined key by key, and anything else is replaced. */
export function overlay(under: Json | undefined, over: Json | undefined): Json {
  if (!isJsonObject(under) || !isJsonObject(over)) return (over === undefined ? under : over) ?? null;
  return { ...under, ...mapValues(over, (value, key) => overlay(under[key], value)) };
}

/** The strings and numbers in a value, as text. */
export function leavesOf(value: Json | undefined): string[] {
  if (value === null || value === undefined || typeof value === 'boolean') return [];
  return typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

export function isSameJson(a: Json | undefined, b: Json | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
