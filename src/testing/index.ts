export interface TimeoutAfterSuccessOptions {
  /** How many successful calls time out before calls pass through. One by default; `Infinity` for all. */
  times?: number;
  /** What such a call rejects with, or a function that makes it. An error named `TimeoutError` by default. */
  error?: Error | (() => unknown);
}

export interface TimingOutFunction<This, Args extends unknown[], Result> {
  (this: This, ...args: Args): Promise<Awaited<Result>>;
  /** How often the action has run to success, whether or not its caller was told. */
  readonly runs: number;
  /** How many of those calls timed out. */
  readonly timeouts: number;
}

function timeoutError(): Error {
  return Object.assign(new Error('The operation timed out'), { name: 'TimeoutError', code: 'ETIMEDOUT' });
}

/**
 * Wraps a function so that it performs its action and then rejects as if the answer had been lost.
 * A call that fails by itself keeps its own error, and does not count.
 */
export function timeoutAfterSuccess<This, Args extends unknown[], Result>(
  action: (this: This, ...args: Args) => Result,
  { times = 1, error = timeoutError }: TimeoutAfterSuccessOptions = {},
): TimingOutFunction<This, Args, Result> {
  if (typeof action !== 'function') throw new TypeError('timeoutAfterSuccess: expected a function to wrap.');
  if (times !== Infinity && !(Number.isInteger(times) && times >= 0)) {
    throw new RangeError(
      `timeoutAfterSuccess: times cannot be ${String(times)}: expected a whole number from 0, or Infinity.`,
    );
  }

  async function double(this: This, ...args: Args): Promise<Awaited<Result>> {
    const result = await action.apply(this, args);
    double.runs += 1;
    if (double.timeouts >= times) return result;
    double.timeouts += 1;
    throw typeof error === 'function' ? error() : error;
  }
  double.runs = 0;
  double.timeouts = 0;
  return double;
}
