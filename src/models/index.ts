import type { Model } from '../interpreter/run.js';
import { callOpaque, constructOpaque, enterFunction } from './dispatch.js';
import { opens } from './opening.js';
import { callProxy } from './proxies.js';
import { Summaries } from './summaries.js';

/** What the interpreter is told of the code that it does not run. */
export function modelOf(summaries: Summaries): Model {
  return {
    call: (callee, call) => callProxy(summaries, callee, call) ?? callOpaque(callee, call),
    construct: constructOpaque,
    enter: enterFunction,
    opens: (call, callee) => opens(summaries, call, callee),
  };
}
