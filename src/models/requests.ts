import { basename } from 'node:path';
import { DELIVERY_HEADER } from '../knowledge/key-names.js';
import { UNKNOWN_CLIENT } from '../knowledge/libraries/http-clients.js';
import { matches } from '../knowledge/patterns.js';
import {
  asksForPage,
  bodyIsHarmless,
  bodyNamesRecord,
  effectOfGraphql,
  HOLE,
  mutationIn,
  OPERATION_FIELD,
  pathOf,
  postIsHarmless,
  postMayBeHarmless,
  rpcMethodWrites,
  segmentsOf,
  stakeOfUrl,
  subjectOfUrl,
  urlNameIsHarmless,
  urlNameSpeaksOfAdding,
  urlSpeaksOfAdding,
} from '../knowledge/protocols.js';
import type { HttpClient, Library, RequestChain } from '../knowledge/types.js';
import { CLOCK, PREPARATION, soundsHarmless, TELEMETRY } from '../knowledge/vocabulary.js';
import { dottedName } from '../program/syntax/nodes.js';
import { concatenate } from '../interpreter/language/operators.js';
import type { Run } from '../interpreter/run.js';
import type { Description, Key } from '../interpreter/trace.js';
import { isCallable, optionsOf } from '../interpreter/values/choices.js';
import { record, UNDEFINED } from '../interpreter/values/create.js';
import { demandComputed, demandEnvelope, needsDetails } from '../interpreter/values/demand.js';
import { atomsIn, generatedIn, propertyOf, stringOf, textWithHoles } from '../interpreter/values/inspect.js';
import { Origin, type ChainCall, type Value } from '../interpreter/values/types.js';
import { isInstalled, valuesIn, type ExternalCall } from './external-call.js';
import {
  fieldNamesIn,
  findKeyInHeaders,
  findKeyInQuery,
  findNamedKey,
  hasPossibleKey,
  isCallersOptions,
  payloadOf,
  deadlineIn,
} from './keys.js';

/** Reads an HTTP request off a call. */

export interface Request {
  readonly library: Library;
  readonly method: string;
  readonly url: Value;
  readonly body: Value;
  /** The client's default settings and the request's own, most specific first. */
  readonly settings: readonly Value[];
}

const VERB = /^(?:get|head|post|put|patch|delete)(?=(?:Form)?$)/i;
const METHOD = /^(GET|HEAD|POST|PUT|PATCH|DELETE)(?: |$)/i;

function chainOf(call: ExternalCall): ChainCall[] {
  const calls: ChainCall[] = [];
  for (let each: ChainCall | undefined = call.chain; each; each = each.previous) calls.push(each);
  return calls;
}

export function settingOf(settings: readonly Value[], name: string): Value | undefined {
  return settings.map((layer) => propertyOf(layer, name)).find((value) => value !== undefined);
}

/** The method that settings ask for. Undefined when it cannot be read. */
function methodIn(settings: readonly Value[]): string | undefined {
  const method = settingOf(settings, 'method');
  if (!method)
    return settings[0]?.kind === 'unknown' || (settings[0]?.kind === 'object' && settings[0].hidden.length > 0)
      ? undefined
      : 'GET';
  const names = optionsOf(method).map(
    (each) => (stringOf(each) ?? (each.kind === 'unknown' ? each.member : 'GET'))?.toUpperCase() ?? '',
  );
  return names.includes('POST') ? 'POST' : names.find((name) => METHOD.test(name));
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
    const body = address ? first : bodyFirst ? (second ?? UNDEFINED) : bodyIn(settings);
    return { library, method: methodOf(own), url: address ?? first, body, settings };
  }
  if (!client.request || !matches(client.request, call.path)) return undefined;
  const hasOnlySettings =
    first.kind === 'object' ||
    (!second && first.kind === 'unknown' && first.text === undefined && client.verbs === 'body first');
  const settings = [...(second ? [second] : []), ...(hasOnlySettings ? [first] : []), ...defaults];
  // Only a write is given a key.
  const method = methodIn(settings) ?? (findNamedKey(call.run, settings) && 'POST');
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

/** A request to a client that the catalog does not know: `client.post(url, body)`, `send('POST', url)`. */
export function guessRequest(call: ExternalCall): Request | undefined {
  const { args, awaited, chain } = call;
  if (!awaited || args.some(isCallable)) return undefined;
  const spelled = args
    .slice(0, 2)
    .findIndex((arg) => METHOD.test(textWithHoles(arg)) && /^[A-Z]{3}/.test(textWithHoles(arg)));
  if (spelled >= 0) {
    const text = textWithHoles(args[spelled]!);
    const [url = UNDEFINED, body = UNDEFINED, ...settings] = text.includes(' ')
      ? args
      : args.filter((_, i) => i !== spelled);
    return { library: UNKNOWN_CLIENT, method: METHOD.exec(text)![1]!, url, body, settings };
  }
  const namesMethod = args
    .slice(0, 2)
    .some((arg) => METHOD.test(textWithHoles(propertyOf(arg, 'method') ?? UNDEFINED)));
  const namesPath = args[0] !== undefined && textWithHoles(args[0]).includes('/');
  // A chat client's `post` takes the message itself.
  if (!namesMethod && args[0] && /\w \w/.test(textWithHoles(args[0]))) return undefined;
  if (!namesMethod && chain.name !== 'post' && !(VERB.test(chain.name) && namesPath)) return undefined;
  const request = requestOf(call, UNKNOWN_CLIENT, UNKNOWN_CLIENT.http!);
  return request === 'unreadable' ? undefined : request;
}

/** An address that unread code has joined still shows its path. */
function addressIn(url: Value): string {
  const text = textWithHoles(url).replaceAll('undefined', HOLE);
  const parts = text === HOLE && url.kind === 'unknown' && !url.atom ? url.parts.map(textWithHoles) : [];
  const path = parts.findLast((part) => part.startsWith('/'));
  return path === undefined ? text : HOLE + path;
}

const BASE_SETTINGS = ['baseURL', 'prefixUrl', 'prefix', 'baseUrl'];

function urlOf({ url, settings }: Request): string {
  const base = BASE_SETTINGS.map((name) => settingOf(settings, name)).find(Boolean);
  const [path = HOLE] = optionsOf(url)
    .map(addressIn)
    .sort((a, b) => b.length - a.length);
  return base && !path.includes('://')
    ? `${textWithHoles(base)}/${path}`.replace(/(?<!:)\/\/+/g, '/')
    : path.replace(/^[A-Z]+ /, '');
}

/** The name of the variable that holds a URL which cannot be read. */
function nameOfUrl({ url }: Request, { place }: ExternalCall): string {
  const written = 'arguments' in place.node && place.node.arguments[0] ? dottedName(place.node.arguments[0]) : '';
  const paths = [...atomsIn([url]).values()].map((atom) => atom.member ?? '');
  return `${written.replace(/.*\./, '')} ${paths.at(-1) ?? ''}`;
}

function isVague(request: Request, url: string, call: ExternalCall): boolean {
  const { url: address, body } = request;
  // A helper that posts wherever it is told has no address to judge.
  const isParameter =
    address.kind === 'unknown' && address.atom && address.origins === Origin.Input && address.parts.length === 0;
  const isMutation = ['query', 'jsonrpc'].some((field) => propertyOf(body, field));
  return (
    !isParameter &&
    !isMutation &&
    !urlSpeaksOfAdding(url) &&
    !nameOfUrl(request, call).split(' ').some(urlNameSpeaksOfAdding)
  );
}

/** What a body asks for, where the address does not say: a mutation, or a procedure's name. */
function operationOf({ body }: Request, url: string): string | undefined {
  const mutation = mutationIn(textWithHoles(propertyOf(body, 'query') ?? UNDEFINED));
  const hasOwnForm = urlSpeaksOfAdding(url) || propertyOf(body, 'jsonrpc');
  const field = hasOwnForm ? undefined : fieldNamesIn([body]).find((name) => OPERATION_FIELD.test(name));
  return mutation ?? (field && stringOf(propertyOf(body, field)));
}

function isUpload({ body, settings }: Request): boolean {
  const types = settings.flatMap((layer) => propertyOf(propertyOf(layer, 'headers'), 'content-type') ?? []);
  return propertyOf(body, 'file') !== undefined || types.some((type) => textWithHoles(type).startsWith('multipart/'));
}

function bodyMayBeHarmless(body: Value, url: string): boolean {
  const fields = fieldNamesIn([body]);
  return bodyNamesRecord(fields, url) || asksForPage(fields);
}

function postWrites(request: Request, url: string, call: ExternalCall): boolean {
  const { body } = request;
  const fields = new Set(fieldNamesIn([body]));
  if (fields.has('jsonrpc')) return rpcMethodWrites(stringOf(propertyOf(body, 'method')) ?? '');
  const documents = optionsOf(propertyOf(body, 'query') ?? UNDEFINED).map((each) =>
    effectOfGraphql(textWithHoles(each)),
  );
  if (documents.some(Boolean) || /graphql$/i.test(pathOf(url)) || (fields.has('query') && fields.has('variables'))) {
    return documents.includes('write');
  }
  if (bodyIsHarmless(fields) || postIsHarmless(url) || /grant_type=/.test(textWithHoles(body))) return false;
  if (soundsHarmless(operationOf(request, url) ?? '')) return false;
  if (!stakeOfUrl(url) && TELEMETRY.test(basename(call.place.frame.module.path))) return false;
  return segmentsOf(url).length > 0 || !urlNameIsHarmless(nameOfUrl(request, call));
}

/** The part of a URL before its query, if a fresh value is in it. */
function freshAddress({ url }: Request): Key | undefined {
  if (url.kind !== 'unknown' || url.text === undefined || !(url.origins & Origin.Fresh)) return undefined;
  const queryAt = url.parts.findIndex((part) => textWithHoles(part).includes('?'));
  const fresh = url.parts.slice(0, queryAt < 0 ? undefined : queryAt).find((part) => part.origins & Origin.Fresh);
  return fresh && { value: fresh, place: undefined };
}

/** A generated id in the query is there for the server to tell requests apart. A time is there for caches. */
function hasIdInQuery({ url }: Request): boolean {
  return textWithHoles(url).includes('?') && generatedIn(url).some(({ generator }) => !CLOCK.test(generator!));
}

/** A header such as `webhook-id`, or a precondition, by which a receiver can refuse what it has had. */
function namesDelivery(settings: readonly Value[]): boolean {
  return fieldNamesIn(settings, 2).some((name) => DELIVERY_HEADER.test(name));
}

export function describeRequest(request: Request, call: ExternalCall): Description | undefined {
  const { run } = call;
  const { method, body, settings, library } = request;
  const url = urlOf(request);
  const writes = method === 'POST' && postWrites(request, url, call);
  if (writes ? needsDetails(call) : method === 'POST' || method === 'PUT') {
    demandComputed(run, request.url);
    demandEnvelope(run, [body, ...settings]);
  }
  const shown = pathOf(url)
    .replace(/^\0|\/(?=\/)/g, '')
    .replaceAll(HOLE, '…')
    .replace(/…$/, (end) => (url.endsWith(`/${HOLE}`) ? end : ''));
  const common = {
    label: /\w/.test(shown) ? `${method} ${shown}` : call.name.replace(/^this\./, ''),
    resource: url,
    evidence: 'request',
    stake: stakeOfUrl(url) ?? 'record',
    method,
  } as const;

  const address = method === 'PUT' ? freshAddress(request) : undefined;
  const named =
    method === 'POST'
      ? (findNamedKey(run, [...settings, body]) ?? findKeyInHeaders(run, settings) ?? findKeyInQuery(run, request.url))
      : undefined;
  if (!address && !writes) {
    const reads = method === 'GET' || method === 'HEAD' || method === 'POST';
    return reads && !PREPARATION.test(segmentsOf(url).at(-1) ?? '')
      ? { ...common, kind: 'lookup', payload: [request.url, body] }
      : undefined;
  }
  const key = address ?? named;
  const namesRecord = stakeOfUrl(url) !== undefined;
  // A client's default deadline covers every request, and says nothing of an unknown noun.
  const timing = namesRecord ? settings : settings.filter((layer) => call.args.includes(layer));
  const options = settings.flatMap((layer) => [layer, propertyOf(layer, 'headers') ?? UNDEFINED]);
  return {
    ...common,
    kind: 'write',
    operation: operationOf(request, url),
    subject: subjectOfUrl(url),
    payload: [
      ...(key?.value === request.url ? [] : address ? atomsIn([request.url]).values() : [request.url]),
      payloadOf(body, key, 1),
    ],
    key,
    keyIsAddress: address !== undefined,
    mayHaveKey:
      options.some(isCallersOptions) || namesDelivery(settings) || hasPossibleKey([body]) || hasIdInQuery(request),
    deadline: deadlineIn(library === UNKNOWN_CLIENT ? call.args : timing),
    mayBeHarmless: postMayBeHarmless(url) || bodyMayBeHarmless(body, url) || (!namesRecord && isUpload(request)),
    isVague: isVague(request, url, call),
    namesRecord,
    isAnonymous: segmentsOf(url).length === 0,
  };
}
