/** What the names of options, ids and errors say. The verbs and nouns of calls are in `english.ts`. */

/** Packages whose `sendMessage` is a prompt. */
export const MODEL_PACKAGE = /^(?:@[\w-]+\/)?[\w-]*(?:gpt|genai|generative-ai|vertexai)/;

export const SPEAKS_OF_EXISTENCE =
  /exist|already|duplicate|dedup|previous|reconcil|(?:is|was|has)(?:Been)?(?:Sent|Filed|Paid|Created|Posted)/i;
/** What the status of a write is compared with, unlike the kind of an error. */
export const VERDICT = /succe|^ok|done|sent|paid|fail|^error$|absent|found|missing|present|exists|ed$/i;
export const VERDICT_UNKNOWN =
  /^(?:outcome[_-]?)?(?:unknown|unconfirmed|uncertain|indeterminate|ambiguous|inconclusive|in[_-]?doubt|maybe\w*(?:-\w+)?)$/i;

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
export const STEERS_RETRY = /retr[yi]|attempt|tries|backoff/i;
export const RETRY_FILTER_OPTION = /should|retry(?:If|On|When|able|Condition)|^when$|filter|^is[A-Z]/;
export const RETRY_COUNT_OPTION = /^(?:max)?(?:retries|retryCount)$/i;
export const ATTEMPT_COUNT_OPTION = /^(?:max)?(?:attempts|tries)$/i;

export const UNKNOWN_OUTCOME =
  /outcome[\s_-]*unknown|unknown[\s_-]*outcome|unknown(?![\s_-]*(?:\w+[\s_-])?(?:error|exception|reason|failure|cause))|unconfirmed|uncertain|unclear|indeterminate|ambiguous|inconclusive|in[\s_-]?doubt|undetermined|unverified|maybe|may or may not|possible that|(?:n't|not|no way to)\s+know|could\s+(?:\w+\s+)?have\s+(?:been|gone|succeeded)|(?:may|might)[\s_-]*(?:\w+\s+){0,2}?(?:have|still|already)|not\s+(?:be\s+)?(?:confirm|sure|known)|(?:n't|not|unable to)\s+(?:confirm|tell|verify)|reconcil|needs[\s_-]?review|before\s+(?:re)?trying|possibly/i;

export const SPEAKS_OF_TIMEOUT = /timeout|timed.?out|abort/i;

export const ALREADY_EXISTS = /already.?exist|exists|duplicate|conflict|unique|\b409\b|P2002|23505|11000|ER_DUP/i;

/** A failure that is said together with these words is a plain one, whatever else is said. */
export const INVITES_RETRY = /\bfailed\b.*\btry again\b/is;

/** In a function's name, these say that it only tries a connection out. */
export const TRIES_OUT: ReadonlySet<string> = new Set(['test', 'probe', 'ping', 'healthcheck']);
