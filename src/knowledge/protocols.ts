import { namesNamedThing, namesSending } from './doubles.js';
import type { Stake } from './types.js';
import { set, singular, speaksOfSending, speaksOfWriting, stakeOfWords, wordsOf } from './vocabulary.js';

/** What a URL, an SQL statement or a GraphQL document says about a request. */

/** Stands in a text for a part that is not known. */
export const HOLE = '\0';

/** In the plural a verb names a collection, to which a POST adds: `/render` computes, `/renders` starts a job. */
const HARMLESS_VERBS =
  set(`search count list get read lookup fetch find filter validate preview estimate render translate embed rerank introspect
  verify siteverify check convert oauth auth authenticate login logout signin refresh generate predict tokenize speech tts
  stt analyze analyse classify extract scrape parse detect resolve simulate calculate evaluate describe info health ping
  retrieve recommend suggest autocomplete match compare pdf ask summarize geocode ocr presign msearch revoke cancel delete
  remove update upsert set unset unsubscribe subscribe archive ack stop enable disable track capture collect ingest
  connect disconnect close reset sync ensure pause resume complete finalize activate deactivate mark invalidate purge flush
  clear lock unlock release renew rename assign unassign join leave watch unwatch enrich crawl scan clean stream challenge
  download destroy unfurl mask redact test transcribe manage`);
const HARMLESS_NOUNS =
  set(`query validation embedding completion conversion token inference moderation transcription status heartbeat screenshot
  log metric trace telemetry analytic`);

const isHarmlessWord = (word = ''): boolean => HARMLESS_VERBS.has(word) || HARMLESS_NOUNS.has(singular(word));

const MODEL_CALL = /\/v\d\w*\/(?:messages|responses)$|\/api\/(?:chat|generate)$|\/chat$/;
const MODEL_HOST = /anthropic|openai|generativelanguage|openrouter|ollama|mistral|cohere|groq|perplexity|deepseek/i;
const READING_HOST = /^https?:\/\/[^/]*(?:search|scrape|captcha|oauth|translat)/i;

/** The path of a URL, without its host and query. */
export function pathOf(url: string): string {
  return url
    .replace(/^[a-z\0]+:\/\/[^/]*/i, '')
    .replace(/(?:[?#]|\0\w+=).*/s, '')
    .replace(/\0+/g, HOLE);
}

export function segmentsOf(url: string): string[] {
  return pathOf(url)
    .replace(/\.json$/, '')
    .split(/[/:\0]/)
    .filter((segment) => segment && !/^(?:v\d\w*|api|\d+)$/.test(segment));
}

/** The end of a path, which says what it acts on. `/notes/create` is read as `/create-notes`. */
export function subjectOfUrl(url: string): string {
  const [last = '', before = ''] = segmentsOf(url).reverse();
  return /^(?:create|add|new)$/.test(last) ? `${last} ${before}` : last;
}

const lastWordsOf = (url: string): string[] => wordsOf(subjectOfUrl(url));

/** Whether a POST to this URL reads, computes or sets a value, so that a repeat changes nothing more. */
export function postIsHarmless(url: string): boolean {
  if (MODEL_HOST.test(url) && (MODEL_CALL.test(pathOf(url)) || !/files|batches|threads/.test(url))) return true;
  const segments = segmentsOf(url).map((segment) => wordsOf(segment));
  const last = segments.at(-1) ?? [];
  if (/^(?:validate|preview)$/.test(segments.at(-2)?.join() ?? '')) return true;
  if (last.some((word) => /^(?:create|send|add|post)$/.test(word))) return false;
  if (last[0] === 'capture' && /payment|charge|order|authoriz/i.test(url)) return false;
  if ([last[0], last.at(-1), last.join('')].some(isHarmlessWord) || READING_HOST.test(url)) return true;
  const reads = (words: string[], index: number): boolean =>
    /^(?:search|convert|oauth|query|render|auth)$/.test(words[0]!) ||
    (words[0] === 'queries' && index < segments.length - 1);
  return !stakeOfWords(last) && segments.some(reads);
}

/** What is made only so that a later request can use it. A double is an orphan that nobody sees. */
const STAGING =
  /^(?:upload|media|file|attachment|asset|content|blob|image|photo|session|container|ipfs|rate|part|presign)$/;
/** What is added to a set, or only counted. */
const MEMBERSHIP =
  set(`member membership assignee follower follow friend watcher reviewer collaborator participant subscriber
  role permission reaction like star favorite favourite bookmark pin vote repost retweet tag view association relation
  dependency transition link assignment child children`);
/** Where a label is bought, and is no tag. */
const SHIPPING = /ship|postage|carrier|parcel|courier|freight|order|return/i;
const TRANSITION = /^(?:retry|promote|publish|approve|reject|accept|decline|confirm|restore|restart|reopen|move)$/;
/** Anything else that is transferred only changes its owner or its place. */
const HOLDS_MONEY = /account|wallet|balance|card|fund|pay|bank/i;
/** LinkedIn answers 422 to a post that it has just had. */
const REFUSES_SAME_TEXT = /linkedin\.com\/.*(?:posts|shares)$/i;
/** Collections whose items are posted to, and not updated, by a POST. */
const INBOXES = /^(?:topics|queues|channels|triggers)$/;

/** Whether a POST that counts as a write may well only prepare another, change what exists, or be refused twice. */
export function postMayBeHarmless(url: string): boolean {
  const path = pathOf(url).replace(/\/$/, '');
  const words = lastWordsOf(url);
  const last = words.at(-1);
  if (last === undefined || /hooks?\b/i.test(url) || namesSending(subjectOfUrl(url))) return false;
  if (REFUSES_SAME_TEXT.test(url)) return true;
  const isCollection = singular(last) !== last;
  if (path.endsWith(`/${HOLE}`))
    return (isCollection || MEMBERSHIP.has(last) || path.slice(1, -1).includes(HOLE)) && !INBOXES.test(last);
  if (STAGING.test(singular(last)) || MEMBERSHIP.has(singular(last)) || /upload|\/git\//i.test(url)) return true;
  if (namesNamedThing(subjectOfUrl(url))) return true;
  if (singular(last) === 'label' && !SHIPPING.test(url)) return true;
  if (words.length > 1 && words[0] !== 'publish' && TRANSITION.test(words[0]!)) return true;
  const actsOnItem = /\0\/[^/]*$/.test(path.slice(1));
  if (last === 'transfer' && actsOnItem && !HOLDS_MONEY.test(url)) return true;
  if (TRANSITION.test(last)) return actsOnItem || last !== 'publish';
  return actsOnItem && !isCollection && !words.some(speaksOfWriting);
}

/** Whether a URL itself says that a POST adds something: it ends in a collection, or speaks of writing. */
export function urlSpeaksOfAdding(url: string): boolean {
  const last = lastWordsOf(url);
  const isCollection = last.slice(-1).some((word) => singular(word) !== word);
  return isCollection || /hook/i.test(url) || last.some(speaksOfWriting);
}

export function urlNameSpeaksOfAdding(name: string): boolean {
  const words = wordsOf(name).filter((word) => !/^(?:url|uri|api|endpoint)$/.test(word));
  return /hook/i.test(name) || (words[0] !== 'add' && (speaksOfSending(name) || stakeOfWords(words) !== undefined));
}

/** Whether the name of a variable that holds a URL says that a POST to it is harmless. */
export function urlNameIsHarmless(name: string): boolean {
  return wordsOf(name).some((word) => isHarmlessWord(word) && word !== 'get' && word !== 'resolve');
}

export function stakeOfUrl(url: string): Stake | undefined {
  return stakeOfWords(lastWordsOf(url));
}

/** Fields that only the body of a search or a model call has. */
export function bodyIsHarmless(fields: ReadonlySet<string>): boolean {
  if (fields.has('model') && ['messages', 'prompt', 'input', 'contents'].some((name) => fields.has(name))) return true;
  if (fields.has('query') && fields.size === 1) return true;
  return fields.has('grant_type') || fields.has('max_tokens') || fields.has('refresh_token');
}

/** `draft_key` in a POST to `/drafts` names the very record, which is then replaced. */
export function bodyNamesRecord(fields: readonly string[], url: string): boolean {
  const noun = lastWordsOf(url).map(singular).join(' ');
  return fields.some((field) => wordsOf(field).join(' ') === `${noun} key`);
}

/** A body that asks for one page is a search's, wherever it goes. */
export function asksForPage(fields: readonly string[]): boolean {
  return fields.some((field) =>
    /^(?:paging|pagination|(?:start_?)?cursor|per_?page|page_?(?:size|token)|max_?results)$/i.test(field),
  );
}

/** The field in which a body names its operation, where one address serves them all. */
export const OPERATION_FIELD = /^(?:function|method|action|operation|op|cmd|command)$/i;

export function rpcMethodWrites(method: string): boolean {
  return /send(?!Raw)|create|submit|tools\/call/i.test(method);
}

/** A payment that names a page for the payer to visit moves no money until they do. */
export function awaitsPayer(fields: readonly string[]): boolean {
  return fields.some((field) => /^(?:payment_?link|(?:success|cancel|redirect)_?url)$/i.test(field));
}

export type TextEffect = 'write' | 'converges' | 'read';

export function effectOfSql(text: string): TextEffect | undefined {
  const sql = text.replace(/--[^\n]*|'[^']*'/g, ' ');
  if (!/^[\s(\0]*(?:with|insert|update|select|delete|merge|replace|begin)\b/i.test(sql)) return undefined;
  if (/\b(\w+)"?\s*=\s*(?:"?\w+"?\.)?"?\1"?\s*[-+]\s/i.test(sql) && !/\bversion\b/i.test(sql)) return 'write';
  if (/\binsert\s+into\b/i.test(sql)) {
    return /\bon\s+(?:conflict|duplicate\s+key)\b|\bnot\s+exists\b/i.test(sql) ? 'converges' : 'write';
  }
  return /^[\s(]*(?:select|with)\b/i.test(sql) && !/\b(?:update\s+\S+\s+set|delete\s+from)\b/i.test(sql)
    ? 'read'
    : 'converges';
}

/** The columns that an INSERT names. */
export function insertedColumns(sql: string): string[] {
  const list = /\binsert\s+into\s+[^\s(]+\s*\(([^)]*)\)/i.exec(sql)?.[1];
  return list?.split(',').map((column) => column.replace(/["`\s]/g, '')) ?? [];
}

const CONVERGING_MUTATION =
  set(`update set upsert delete remove archive unarchive cancel close reopen login refresh mark
  edit clear reset regenerate rotate move reorder assign unassign resolve unresolve enable disable`);

const withoutComments = (document: string): string => document.replace(/#[^\n]*/g, ' ');

/** The first field of a GraphQL mutation. */
export function mutationIn(text: string): string | undefined {
  return /(?:^|[\s\0])mutation\b[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)/.exec(withoutComments(text))?.[1];
}

export function effectOfGraphql(text: string): TextEffect | undefined {
  if (/^[\s\0]*(?:query\b|subscription\b|\{)/.test(withoutComments(text))) return 'read';
  const field = mutationIn(text);
  if (field === undefined) return undefined;
  const words = wordsOf(field);
  const addsToSet =
    words.includes('add') && words.some((word) => /^label/.test(word) || MEMBERSHIP.has(singular(word)));
  return addsToSet || words.some((word) => CONVERGING_MUTATION.has(word)) ? 'converges' : 'write';
}
