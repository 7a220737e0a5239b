/** What a proof may take on trust. Whatever is not listed here, and cannot be read, is not proven. */

/** Among the catalog's generators, by package and path, those that make ids and do not read a clock or a counter. */
export const ID_GENERATOR = /random|uuid|ulid|nanoid|cuid|shortid|ksuid|hyperid|ObjectId/i;

/** Globals that give a text, a number or a copy. */
export const CONVERTS =
  /^(?:String|Number|Boolean|BigInt|parse(?:Int|Float)|is(?:NaN|Finite)|(?:en|de)codeURI(?:Component)?|[ab]to[ab]|structuredClone|JSON\.(?:stringify|parse)|Math\.(?!random)\w+|Number\.\w+|Date(?:\.parse)?|Array\.isArray|Object\.(?:keys|hasOwn|is)|Buffer\.byteLength)$/;

/** Globals whose result holds their arguments. */
export const COLLECTS =
  /^(?:Object(?:\.(?:values|entries|fromEntries))?|Array(?:\.(?:from|of))?|Buffer\.from|Promise\.(?:all|allSettled|race|any|resolve|reject)|Set|Map|Headers|Request|URL|URLSearchParams|RegExp|Abort(?:Controller|Signal\.\w+)|(?:Type|Range|Aggregate)?Error|DOMException)$/;

export const READS_CLOCK = /^(?:Date(?:\.now)?|performance\.now|Math\.random)$/;
export const PRINTS = /^(?:console\.\w+|process\.std(?:out|err)\.write|clearTimeout)$/;
export const SETS_UP_ERROR = /^(?:Object\.setPrototypeOf|Error\.captureStackTrace)$/;

/** Methods of texts, numbers, dates and lists that leave them as they are. */
export const PURE_METHOD =
  /^(?:to(?:String|Fixed|LowerCase|UpperCase|ISOString|Sorted|Reversed)|trim(?:Start|End)?|slice|substring|substr|split|join|concat|replace(?:All)?|includes|startsWith|endsWith|indexOf|charAt|at|pad(?:Start|End)|match|test|getTime|flat)$/;
export const LIST_METHOD = /^(?:map|flatMap|filter|find|some|every|reduce)$/;
export const PROMISE_METHOD = /^(?:then|catch|finally)$/;
/** Methods without arguments that read an answer, or belong to waiting. */
export const BARE_METHOD = /^(?:json|text|unref|throwIfAborted)$/;

/** The containers that code can make for itself, and their methods. */
export const CONTAINER = /^(?:Array|Set|Map|Headers|URLSearchParams|AbortController)$/;
export const CONTAINER_READS = /^(?:get|has)$/;
export const CONTAINER_FILLS = /^(?:push|add|set|append|abort)$/;

/** Names of calls that cannot be read, and log, count or wait. */
export const BYSTANDER =
  /(?:^|\.)(?:#?_?log(?:ger)?|\w+Logger|console)\.(?:trace|debug|verbose|log|info|warn(?:ing)?|error|fatal)$|^(?:log|debug|sleep|delay|wait|pause)$|(?:^|\.)(?:metrics|statsd)\.(?:inc(?:rement)?|count|gauge|timing|histogram)$|^Sentry\.capture(?:Exception|Message)$/;
export const TIMER_MODULE = /^(?:(?:node:)?timers\/promises|delay)$/;

/** The options of a catalogued wrapper: functions that it calls after a failure, and figures. */
export const FAILURE_HOOK = /^(?:on(?:Retry|FailedAttempt|Error)|shouldRetry|retry|retryIf|errorFilter|handleError)$/;
export const WRAPPER_FIGURE =
  /retries|attempts|time|delay|interval|factor|random|jitter|backoff|^(?:max|signal|forever|unref)$/i;

/** Options and headers that a server does not compare when a key comes again. */
export const SIGNAL = /^(?:abortS|s)ignal$/;
export const BESIDE_PAYLOAD =
  /^(?:signal|abortSignal|timeout\w*|(?:x-)?(?:(?:attempt|retry)(?:-?(?:count|number|id))?|(?:request|trace|correlation)-?id))$/i;

/** What a retry's filter may speak of: the parts of any error, and failures that a server does not store under a key. */
export const ERROR_PART =
  /^(?:name|code|errno|type|message|status(?:Code|Text)?|ok|cause|error|re(?:sponse|quest)|headers|isAxiosError|retry-?after\w*|attempt\w*|retriesLeft|length|(?:Type|Axios|HTTP|Request)?Error|object|string|number|undefined|function|)$/i;
export const TRANSIENT =
  /timed?.?out|abort|network|socket|connect|fetch.?(?:failed|error)|failed to fetch|unavailable|gateway|rate.?limit|too many|throttl|^E(?:CONN\w*|PIPE|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)$|^(?:408|425|429|5\d\d)$/i;
