import { concatenate } from '../interpreter/language/operators.js';
import type { Run } from '../interpreter/run.js';
import { isCallable, optionsOf, truthOf } from '../interpreter/values/choices.js';
import { constant, record, UNDEFINED } from '../interpreter/values/create.js';
import { demandEnvelope } from '../interpreter/values/demand.js';
import { atomsIn, propertyOf, stringOf, textWithHoles } from '../interpreter/values/inspect.js';
import { Origin, type ChainCall, type Value } from '../interpreter/values/types.js';
import { UNKNOWN_CLIENT } from '../knowledge/libraries/http-clients.js';
import { matches } from '../knowledge/patterns.js';
import { HTTP_METHOD } from '../knowledge/protocols.js';
import type { HttpClient, Library, RequestChain } from '../knowledge/types.js';
import { isInstalled, valuesIn, type ExternalCall } from './external-call.js';
import { findNamedKey } from './keys.js';

/** Reads an HTTP request off a call. */

export interface Request {
  readonly library: Library;
  readonly method: string;
  readonly url: Value;
  readonly body: Value;
  /** The client's default settings and the request's own, most specific first. */
  readonly settings: readonly Value[];
}

export const VERB = /^(?:get|head|post|put|patch|delete)(?=$|Form$|Json)/i;

function chainOf(call: ExternalCall): ChainCall[] {
  const calls: ChainCall[] = [];
  for (let each: ChainCall | undefined = call.chain; each; each = each.previous) calls.push(each);
  return calls;
}

export function settingOf(settings: readonly Value[], name: string): Value | undefined {
  return settings.map((layer) => propertyOf(layer, name)).find((value) => value !== undefined);
}

/** The method that settings ask for. Undefined when it cannot be read, unless they hold a body. */
function methodIn(run: Run, settings: readonly Value[]): string | undefined {
  const method = settingOf(settings, 'method');
  if (!method)
    return settings[0]?.kind === 'unknown' || (settings[0]?.kind === 'object' && settings[0].hidden.length > 0)
      ? undefined
      : 'GET';
  const names = optionsOf(method).map(
    (each) => (stringOf(each) ?? (each.kind === 'unknown' ? each.member : 'GET'))?.toUpperCase() ?? '',
  );
  const open = optionsOf(method).filter((each, i) => each.kind === 'unknown' && !HTTP_METHOD.test(names[i]!));
  if (names.includes('POST')) return 'POST';
  if (open.length > 0 && truthOf(bodyIn(settings)) !== false) {
    // The code may test the method too, and must then see the same one.
    for (const { access, origins } of atomsIn(open).values())
      if (access && origins & Origin.Input) run.assume(access.path, constant('POST'));
    return 'POST';
  }
  return names.find((name) => HTTP_METHOD.test(name));
}

function bodyIn(settings: readonly Value[]): Value {
  return (
    ['body', 'data', 'json', 'form'].map((name) => settingOf(settings.slice(0, 1), name)).find(Boolean) ?? UNDEFINED
  );
}

const methodOf = ({ name }: ChainCall): string => VERB.exec(name)![0].toUpperCase();

/** The headers that a call such as `set(name, value)` or `set({ name: value })` adds. */
export function headersIn(run: Run, { args: [name = UNDEFINED, value] }: ChainCall): Value {
  return value ? record(run, { [textWithHoles(name)]: value }) : name;
}

/** `client.post(url).set(name, value).send(body)`, which is sent when it is awaited. */
function chainedRequest(call: ExternalCall, library: Library, parts: RequestChain): Request | undefined {
  const { run } = call;
  const calls = chainOf(call);
  const verb = calls.find(({ name }) => VERB.test(name));
  if (!verb || !call.awaited) return undefined;
  const settings = calls
    .filter(({ name }) => matches(parts.headers, name))
    .map((each) => record(run, { headers: headersIn(run, each) }));
  const [body = UNDEFINED] = valuesIn(call, parts.body);
  const pieces = valuesIn(call, parts.url);
  const url = pieces.length === 1 ? pieces[0]! : concatenate(run, pieces);
  return { library, method: methodOf(verb), url, body, settings };
}

function requestOf(call: ExternalCall, library: Library, client: HttpClient): Request | 'unreadable' | undefined {
  if (typeof client.verbs === 'object') return chainedRequest(call, library, client.verbs);
  const [own, ...earlier] = chainOf(call) as [ChainCall, ...ChainCall[]];
  if (library !== UNKNOWN_CLIENT && earlier.some(({ name }) => !client.factories?.includes(name))) return undefined;
  const defaults = earlier.flatMap(({ name, args }) => (client.factories?.includes(name) ? args.slice(-1) : []));
  const [first = UNDEFINED, second, third] = call.args;

  if (client.verbs && VERB.test(own.name)) {
    const bodyFirst = client.verbs === 'body first' && own.name.startsWith('p');
    const settings = [(bodyFirst ? third : second) ?? UNDEFINED, ...defaults];
    // As in `client.api(path).post(body)`.
    const address =
      first.kind === 'object' || call.args.length === 0
        ? earlier
            .map(({ args }) => args[0])
            .find((arg) => arg && optionsOf(arg).some((each) => textWithHoles(each).includes('/')))
        : undefined;
    const listed = propertyOf(first, 'url');
    if (listed && !second)
      return { library, method: methodOf(own), url: listed, body: bodyIn([first]), settings: [first, ...defaults] };
    const body = address ? first : bodyFirst ? (second ?? UNDEFINED) : bodyIn(settings);
    return { library, method: methodOf(own), url: address ?? first, body, settings };
  }
  if (!client.request || !matches(client.request, call.path)) return undefined;
  const hasOnlySettings =
    first.kind === 'object' ||
    (!second && first.kind === 'unknown' && first.text === undefined && client.verbs === 'body first');
  const settings = [...(second ? [second] : []), ...(hasOnlySettings ? [first] : []), ...defaults];
  // Only a write is given a key.
  const method = methodIn(call.run, settings) ?? (findNamedKey(call.run, settings) && 'POST');
  const url = hasOnlySettings ? (propertyOf(first, 'url') ?? propertyOf(first, 'path') ?? UNDEFINED) : first;
  return method ? { library, method, url, body: bodyIn(settings), settings } : 'unreadable';
}

export function findRequest(call: ExternalCall): Request | 'unreadable' | undefined {
  for (const library of call.libraries) {
    const request = library.http && isInstalled(call, library.http) && requestOf(call, library, library.http);
    if (request) return request;
  }
  return undefined;
}

/** A `fetch` that is injected, or set at start-up. */
export const isNamedFetch = (name: string): boolean =>
  /(?:^|[._#])fetch(?:Fn|Impl\w*)?(?:\.call)?$|[a-z]Fetch$/.test(name);

/** A request to a client that the catalog does not know: `client.post(url, body)`, `send('POST', url)`. */
export function guessRequest(call: ExternalCall): Request | undefined {
  const { args, awaited, chain } = call;
  if (!awaited || args.some(isCallable)) return undefined;
  const spelled = args
    .slice(0, 2)
    .findIndex((arg) => HTTP_METHOD.test(textWithHoles(arg)) && /^[A-Z]{3}/.test(textWithHoles(arg)));
  if (spelled >= 0) {
    const text = textWithHoles(args[spelled]!);
    const [url = UNDEFINED, body = UNDEFINED, ...settings] = text.includes(' ')
      ? args
      : args.filter((_, i) => i !== spelled);
    return { library: UNKNOWN_CLIENT, method: HTTP_METHOD.exec(text)![1]!, url, body, settings };
  }
  const namesMethod = args
    .slice(0, 2)
    .some((arg) => HTTP_METHOD.test(textWithHoles(propertyOf(arg, 'method') ?? UNDEFINED)));
  const namesPath = args[0] !== undefined && textWithHoles(args[0]).includes('/');
  // A chat client's `post` takes the message itself.
  if (!namesMethod && args[0] && /^[^?]*\w \w/.test(textWithHoles(args[0]))) return undefined;
  const isFetch = isNamedFetch(call.name) && args.length > 1;
  if (isFetch) demandEnvelope(call.run, args);
  if (!namesMethod && !isFetch && chain.name !== 'post' && !(VERB.test(chain.name) && namesPath)) return undefined;
  const request = requestOf(call, UNKNOWN_CLIENT, UNKNOWN_CLIENT.http!);
  return request === 'unreadable' ? undefined : request;
}
