/** What stands before a package's name: a registry's scheme, or the address of a host that serves packages. */
const REGISTRY = new RegExp(
  [
    '^(?:npm|jsr):/?',
    '^https?://esm\\.sh/(?:v\\d+/|stable/|jsr/)?',
    '^https?://(?:esm\\.run|unpkg\\.com|cdn\\.skypack\\.dev|cdn\\.jsdelivr\\.net/npm|deno\\.land/x)/',
  ].join('|'),
);
const DENO_STD = /^https?:\/\/deno\.land\/std(?:@[^/]+)?\//;
const VERSION = /(?<=[^/])@[^/]*/;
const ENTRY_FILE = /(?:\/mod\.[jt]s|\/\+esm|\.ts|\/)$/;

/** A specifier as Node would spell it: `npm:stripe@17` and `https://esm.sh/stripe@14?target=deno` give `stripe`. */
export function plainSpecifier(specifier: string): string {
  if (!specifier.includes(':')) return specifier;
  const named = specifier.replace(REGISTRY, '').replace(DENO_STD, '@std/');
  return named === specifier ? specifier : named.split('?')[0]!.replace(VERSION, '').replace(ENTRY_FILE, '');
}

export function packageNameOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

/** Or a runtime's module, as `cloudflare:workers`. Unlike a path, or an alias such as `@/lib`, `~/lib` and `#lib`. */
export function namesPackage(specifier: string): boolean {
  return /^(?:@[\w.-]+\/)?\w[\w.-]*(?:[/:]|$)/.test(specifier);
}
