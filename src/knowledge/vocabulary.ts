import { perText } from './per-text.js';
import type { Stake } from './types.js';

/** What names say about code that cannot be read. This is the weakest evidence, and the last to be asked. */

export const set = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

export function wordsOf(name: string): string[] {
  return name.match(/[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]*/g)?.map((word) => word.toLowerCase()) ?? [];
}

export function singular(word: string): string {
  return word.length > 3 && !/(?:ss|us)$/.test(word)
    ? word.replace(/ies$/, 'y').replace(/(?<=[nt]ch|sh|x)es$|s$/, '')
    : word;
}

const MONEY = set(`payment charge refund transfer payout invoice withdrawal deposit trade purchase journal voucher
  debit topup fund money donation disbursement wire`);
const MESSAGES = set(`email mail message sms text notification invitation invite reply comment tweet fax alert
  reminder receipt newsletter digest announcement dm letter`);
const RECORDS = set(`ticket issue booking reservation appointment shipment fulfillment order subscription customer
  lead deal contact note post draft meeting incident rental quote expense review deployment label return`);

/** Nouns that name a record only after these verbs: `createLabel` is often local, `purchaseLabel` never. */
const NEEDS_COMPANY = set('label return text note draft post');

const WRITE_VERBS = set(`create send post submit place issue make add insert open file book publish schedule record
  raise initiate process execute capture deliver dispatch purchase charge refund transfer pay`);
const SENDING_VERBS = set('send post deliver dispatch publish submit');
const MONEY_VERBS = set('charge refund payout withdraw');

const READ_VERBS = set(`get find list search fetch lookup look check exists exist has query retrieve load read count
  verify is was were did already select describe show scan poll reconcile locate paginate head status`);
const HARMLESS_VERBS = set(`validate preview estimate render convert translate generate parse format build compute
  calculate embed complete stream classify extract sleep wait delay log resolve`);
const CONVERGING_VERBS = set(`update set put patch upsert delete remove cancel archive mark ensure replace modify edit
  clear close revoke save sync`);

const MODEL_RECEIVER = /^(?:anthropic|claude|openai|llm|ai|model|groq|gemini|mistral|bedrock)$/;
/** Packages whose `sendMessage` is a prompt. */
export const MODEL_PACKAGE = /^(?:@[\w-]+\/)?[\w-]*(?:gpt|genai|generative-ai|vertexai)/;

const OWN_STORE = /[a-z](?:Service|Repository|Repo|Model|Dao|Store)_?$|^[A-Z][a-z]\w*[^s]$/;
const LOCAL_RECEIVER =
  /^(?:res|response|reply|ctx|window|parent|worker|port|process|document|ws|socket|ipc\w*|emitter|tabs|runtime|extra)$/i;

export function stakeOfWords(words: readonly string[]): Stake | undefined {
  const nouns = words.map(singular);
  const phrase = nouns.join(' ');
  if (/payment (?:session|collection|provider)$/.test(phrase)) return undefined;
  if (/\b(?:logging|debug|progress) (?:message|notification)$/.test(phrase)) return undefined;
  if (/payment (?:method|link|intent|term|plan|profile|source)$/.test(phrase)) return 'record';
  if (/(?:credit note|bank transaction|ledger entry)$/.test(phrase)) return 'money';
  if (/calendar event$|pull request$/.test(phrase)) return 'record';
  const noun = nouns.at(-1) ?? '';
  if (MONEY.has(noun)) return 'money';
  if (MESSAGES.has(noun)) return 'message';
  return RECORDS.has(noun) ? 'record' : undefined;
}

export function speaksOfWriting(word: string): boolean {
  return (
    WRITE_VERBS.has(word) ||
    /^(?:forward|resend|run|trigger|start|new|copy|log|buy|sell|invite|notify|duplicate|wire|tell)$/.test(word) ||
    stakeOfWords([word]) !== undefined
  );
}

const isSendingVerb = (word: string): boolean =>
  speaksOfWriting(word) && !/^(?:add|make|process|execute|run|log|new)$/.test(word);

/** Whether a function's name says that it sends or makes something. Anything may be "added". */
export function speaksOfSending(name: string): boolean {
  const words = wordsOf(name);
  return words.some((word, i) => isSendingVerb(word) && (i === 0 || !stakeOfWords([word]))) || /hook/i.test(name);
}

const isSettingVerb = (word: string): boolean =>
  CONVERGING_VERBS.has(word) ||
  READ_VERBS.has(word) ||
  /^(?:(?:un)?(?:link|assign|subscribe|suppress|hide)|attach|connect|release|toggle|register|validate|test|download|preview|estimate|classify)$/.test(
    word,
  );

/** Whether a function's name says that it sets, links or reads something, whatever requests it makes for that. */
export function speaksOfSetting(name: string): boolean {
  const words = wordsOf(name);
  // A tool's name often starts with its product's.
  const verb = words.slice(0, 2).find((word) => isSettingVerb(word) || speaksOfWriting(word)) ?? '';
  return (
    isSettingVerb(verb) &&
    !/^(?:save|sync|fetch)$/.test(verb) &&
    !words.some((word) => /^(?:create|send|post)$/.test(word))
  );
}

export function withoutQualifier(words: readonly string[]): readonly string[] {
  const end = words.findIndex((word, i) => i > 0 && /^(?:with|to|for|from|by|in|on|via|at|async|once)$/.test(word));
  return end < 0 ? words : words.slice(0, end);
}

/** What is at stake if a call's dotted name has a strong verb and noun: `createTicket`, `invoices.create`. */
export function stakeOfName(dotted: string): Stake | undefined {
  const verb = verbOf(dotted);
  if (!WRITE_VERBS.has(verb) && !MONEY_VERBS.has(verb)) return undefined;
  const names = dotted.split('.');
  const rest = withoutQualifier(wordsOf(names.at(-1)!)).slice(1);
  const receiver = names.at(-2) ?? '';
  if (LOCAL_RECEIVER.test(receiver) || names.some((name) => MODEL_RECEIVER.test(name))) return undefined;
  if (MONEY_VERBS.has(verb) && (rest.length === 0 ? receiver : /^(?:card|customer|order|user)$/.test(rest[0]!)))
    return 'money';

  const subject = rest.length > 0 ? rest : wordsOf(receiver).filter((word) => !/^(?:api|service|client)$/.test(word));
  if (rest.length === 0 && SENDING_VERBS.has(verb) && /mailer$|mail$|smtp|sms|webhook/i.test(receiver))
    return 'message';
  if (rest.length === 0 && verb !== 'create' && !SENDING_VERBS.has(verb)) return undefined;
  const stake = stakeOfWords(subject);
  if (stake && rest.length === 0 && verb === 'create' && OWN_STORE.test(receiver)) return 'database';
  const noun = singular(subject.at(-1) ?? '');
  if (stake === 'money') return /^(?:add|open|file|schedule|deliver)$/.test(verb) ? 'record' : stake;
  if (NEEDS_COMPANY.has(noun) && !/^(?:send|publish|purchase)$/.test(verb)) return undefined;
  if (stake === 'message') {
    const isPosted = /^(?:comment|reply|tweet|invitation|invite)$/.test(noun) && /^(?:create|add)$/.test(verb);
    return SENDING_VERBS.has(verb) || isPosted ? stake : undefined;
  }
  return /^(?:process|execute|capture|dispatch|make)$/.test(verb) && noun !== 'booking' ? undefined : stake;
}

const FACTORY =
  /(?:^|\.)(?:create|make|new|init)\w*(?:Provider|Client|Transport|Logger|Context|Instance|Service|Error|Hash|Hmac)(?:(?:For|With|From)[A-Z]\w*)?$/;

function verbOf(dotted: string): string {
  return /^[#_$]*([A-Za-z][a-z]*)/.exec(dotted.slice(dotted.lastIndexOf('.') + 1))?.[1]!.toLowerCase() ?? '';
}

export function soundsLikeRead(dotted: string): boolean {
  return READ_VERBS.has(verbOf(dotted)) || /(?:^|\.)search\.[^.]*$|Exists$/.test(dotted);
}

/** Whether a key among the arguments is no reason to think that the call writes. */
export function soundsHarmless(dotted: string): boolean {
  const verb = verbOf(dotted);
  return READ_VERBS.has(verb) || HARMLESS_VERBS.has(verb) || CONVERGING_VERBS.has(verb) || FACTORY.test(dotted);
}

/** Whether a function is named for reading or computing only. `generateInvoice` is not. */
export const soundsInert = perText((dotted): boolean => {
  const words = wordsOf(dotted.slice(dotted.lastIndexOf('.') + 1));
  if (FACTORY.test(dotted)) return true;
  if (words.includes('create') || words.includes('send')) return false;
  return soundsLikeRead(dotted) || (HARMLESS_VERBS.has(words[0]!) && !stakeOfWords(words));
});

/** Names of the code that lies between a program and its requests. */
export const WIRING = /request|http|api$|retr(?:y|ies)|idempot|header|intercept|(?:^|\.)(?:post|call|send|execute)$/i;

const GENERIC =
  set(`this api client service rest sdk basic batch do for by and or with to from the all one many first unique new
  prisma db tx data id http https www com example repo owner await user json page per true v provider`);

/** The things that a dotted name or a URL speaks of, in the singular. */
export function nounsOf(text: string): string[] {
  const isVerb = (word: string): boolean => READ_VERBS.has(word) || (WRITE_VERBS.has(word) && !stakeOfWords([word]));
  const path = text.replace(/^[a-z]+:\/\/[^/]*/, '').replace(/\?.*/s, '');
  return wordsOf(path)
    .map(singular)
    .filter((word) => word.length > 1 && !GENERIC.has(word) && !isVerb(word));
}

export const SPEAKS_OF_EXISTENCE =
  /exist|already|duplicate|dedup|previous|reconcil|(?:is|was|has)(?:Been)?(?:Sent|Filed|Paid|Created|Posted)/i;
/** A look-up of an email's template is no look-up of the email. */
export const QUALIFIES =
  /^(?:pref|preference|setting|template|config|account|limit|quota|address|method|type|permission)$/;
/** What the status of a write is compared with, unlike the kind of an error. */
export const VERDICT = /succe|^ok|done|sent|paid|fail|^error$|absent|found|missing|present|exists|ed$/i;
export const VERDICT_UNKNOWN =
  /^(?:outcome[_-]?)?(?:unknown|unconfirmed|uncertain|indeterminate|ambiguous|inconclusive|in[_-]?doubt|maybe\w*(?:-\w+)?)$/i;

/** Look-ups that prepare a request and say nothing about an earlier one. */
export const PREPARATION =
  /token|auth|credential|secret|config|setting|client|blockhash|nonce|session|health|^(?:is|was|check)(?:cancel|abort|shut|stop|paus|online|connected|enabled)/i;

export const LOGGING =
  /(?:^|\.)(?:console|\w*[lL]og(?:ger)?_?|Sentry|span|metrics|statsd)\.[\w.]+$|(?:^|\.)(?:captureException|debug|log|warn(?:ing)?|log[A-Z]\w*|flushLog\w*)$/;

export const DATABASE = /(?:^|\.)(?:prisma\w*|db|tx|trx)\./i;
/** Code whose requests only report on the program, so that a double is a counting error at worst. */
export const TELEMETRY = /telemetry|instrumentation|analytics|metrics|tracing|heartbeat|beacon/i;
export const TRACKS_USAGE = /^track(?!ing|er)/;
export const LOGGER = /^(?:log|logger|[a-z]\w*Logger)$/;

export const GENERATOR_NAME =
  /^(?:uuid(?:v?[47])?|randomUUID|nanoid|ulid|cuid|(?:generate|random|new)(?:Unique)?(?:Id|Uuid|UUID|IdempotencyKey))$/;

/** Among generators, those that give a time, and those that give the time of day. */
export const CLOCK = /Date|now|dayjs|moment/;
/** The settings that say where a request goes, and whether it is sent again. */
export const STEERS_REQUEST =
  /^(?:url|path|baseURL|prefixUrl|method|_?id|query|mutation|sql|signal|retry|hooks|dispatcher|axios-retry)$/;

export const RETRY_WRAPPER = /retry|retries|retrying|retriable|backoff/i;
/** A wrapper named for a rejection repeats only that. */
export const NARROW_RETRY_WRAPPER =
  /deadlock|conflict|ratelimit|rate_limit|throttl|429|401|auth|serializ|lock|unique|busy/i;
export const RETRY_FILTER_OPTION = /should|retry(?:If|On|When|able|Condition)|^when$|filter|^is[A-Z]/;
export const RETRY_COUNT_OPTION = /^(?:max)?(?:retries|retryCount)$/i;
export const ATTEMPT_COUNT_OPTION = /^(?:max)?(?:attempts|tries)$/i;

export const UNDO =
  /^(?:hard|soft)?(?:del$|delete|destroy|remove|release|clear|cancel|rollback|revert|restore|refund|undo|unreserve|void)/i;
/** Clean-up that is right whatever became of the write. */
export const TIDYING =
  /timeout|timer|interval|listener|te?mp|file|dir|cache|cookie|conn|client|pool|stream|typing|reaction|spinner|toast|loading|mutex|semaphore|reader|log_?level|console|cursor/i;

export const UNKNOWN_OUTCOME =
  /unknown(?![\s_-]*(?:\w+[\s_-])?(?:error|exception|reason|failure|cause))|unconfirmed|uncertain|unclear|indeterminate|ambiguous|inconclusive|in[\s_-]?doubt|undetermined|unverified|maybe|may or may not|possible that|(?:n't|not|no way to)\s+know|could\s+(?:\w+\s+)?have\s+(?:been|gone|succeeded)|(?:may|might)[\s_-]*(?:\w+\s+){0,2}?(?:have|still|already)|not\s+(?:be\s+)?(?:confirm|sure|known)|(?:n't|not|unable to)\s+(?:confirm|tell|verify)|reconcil|needs[\s_-]?review|before\s+(?:re)?trying|possibly/i;

export const ALREADY_EXISTS = /already.?exist|exists|duplicate|conflict|unique|\b409\b|P2002|23505|11000|ER_DUP/i;
export const SIGNS_TRANSACTION = /(?:^|\.)sign\w*(?:Tx|Transaction)s?$|Transaction\.(?:deserialize|from)$/i;
/** Webhooks are delivered at least once by convention, and their receivers expect doubles. */
export const DELIVERS_WEBHOOK = /webhook/i;
/** Writes for which asking again is the normal remedy: a sign-in link, a payment that has yet to be confirmed. */
export const ASKED_FOR_AGAIN =
  /log_?in|sign_?in|verif|confirmation|password|magic|otp|Intents?\.create|\/payment_(?:intent|method)s$/i;
/** The source of a failed tool result, which shows that a model reads it. */
export const TOOL_ERROR = /\bisError: *true/;
export const CONNECTION_TEST =
  /^(?:test|check|verify|validate|probe|ping)\w*(?:connect|integration|config|setting|credential|smtp|webhook|endpoint|health)|^(?:send)?test|healthcheck|^ping$/i;
