/** Compared in lower case, without `-` and `_`. */
const OTHER_SPELLINGS = new Set([
  'paypalrequestid',
  'senderbatchid',
  'apirequestkey',
  'clientrequesttoken',
  'durableexecutionname',
  'natsmsgid',
  'xlineretrykey',
  'clientorderid',
  'newclientorderid',
  'clordid',
  'clientoid',
  'orderlinkid',
  'repeatabilityrequestid',
  'xuniquetransactionid',
]);

const KEY_STEM = /idempoten(?:cy|ce|t)(?:key|token|id|value)\d*$|idempoten(?:cy|ce)$|dedup(?:e|lication)?(?:id|key)$/;
const FLAG = /^(?:is|has|use|enable|disable|skip|raiseon|requires?|supports?)(?:idem|dedup)/;

export function normalizeKeyName(name: string): string {
  return name.toLowerCase().replace(/[-_#]/g, '');
}

export function isKeySpelling(normalized: string): boolean {
  return OTHER_SPELLINGS.has(normalized) || (KEY_STEM.test(normalized) && !FLAG.test(normalized));
}

/** Fields on which a server may deduplicate, though nothing at the call says so. */
export const POSSIBLE_KEY =
  /^(?:_?id|uuid|identifier|external_?(?:id|identifier|ref\w*)|client_?(?:token|msg_?id|message_?id|ref\w*)|(?:request|message|event|job|transaction|txn|operation)_?id|(?:customer|client|merchant|partner|unique|external)_?(?:transaction|txn|order|request|payment|transfer)_?(?:id|ref\w*|no))$/i;

/** Those that say they are the caller's name for what is made. */
export const CALLERS_ID =
  /^(?:external|client|merchant|partner|unique)_?(?:[a-z]+_?)?(?:id|identifier|ref|reference)$/i;

/** Those that are meant for nothing else, at whatever depth they stand. */
export const CLIENT_MADE_ID = /^(?:client_?(?:msg|message)_?id|insert_?id)$/i;

export const DELIVERY_HEADER =
  /^(?:[\w-]+-)?(?:webhook|svix|delivery|event|message)-id$|-delivery$|^if-(?:none-)?match$/i;

/** A nonce is a key where a flag beside it asks the server to enforce it. */
export const ENFORCED_NONCE = /^enforce_?nonce$/i;

/** Properties whose contents the server stores or searches, and does not deduplicate on. */
export const INERT_PROPERTY = /^(?:metadata|where|select|include|filter)$/;

/** In a tool's context, the ids of one call: the model's next call has new ones. */
export const CALL_ID =
  /(?:^|[._])(?:(?:tool_?(?:call|use)|function_?call|call|request)_?id|(?:toolCall|toolUse|toolUseBlock|mcpReq)\.id|runManager\.runId|messages\.length|nodeAttempt)$/i;

/** In a tool's context, the ids that every action of a conversation shares. */
export const CONVERSATION_ID = /(?:^|\.)(?:thread|session|conversation|resource|invocation|run|chat)_?id$/i;
