import type { Role } from '../../knowledge/types.js';
import { Topic, type Run } from '../../interpreter/run.js';
import {
  cell,
  constant,
  derive,
  named,
  native,
  NULL,
  object,
  record,
  TRUE,
  UNDEFINED,
} from '../../interpreter/values/create.js';
import { propertyOf } from '../../interpreter/values/inspect.js';
import { Origin, type Cell, type Value } from '../../interpreter/values/types.js';

/** One attempt under a library's control, and what the user's functions can tell the library about it. */
export interface Attempt {
  readonly run: Run;
  readonly pass: number;
  readonly stop?: Cell;
  readonly again?: Cell;
  readonly error?: Value | undefined;
  readonly response?: Value | undefined;
  readonly request?: Value | undefined;
}

/** The attempts that are under way, for a library call that asks for another. */
export const CURRENT_ATTEMPT = new Topic<string, Attempt>();

function signal({ run }: Attempt, flag: Cell | undefined, throws: boolean): Value {
  return native(run, ({ args }) => {
    if (flag) run.write(flag, TRUE);
    return throws ? run.leave('throw', args[0] ?? UNDEFINED) : UNDEFINED;
  });
}

function errorOrContext({ run, error = UNDEFINED, pass }: Attempt): Value {
  if (error.kind !== 'object') return record(run, { error, attemptNumber: constant(pass) });
  const both = object(run.newId(), error.shape, error.origins, new Map(error.props));
  [both.failure, both.instance] = [error.failure, error.instance];
  both.props.set('error', cell(error)).set('attemptNumber', cell(constant(pass)));
  both.props.set('retriesLeft', cell(named(run, 'retriesLeft', 0)));
  return both;
}

const isConstant = (role: object): role is Extract<Role, { constant: unknown }> => 'constant' in role;

function valueOfRole(role: Role, attempt: Attempt): Value {
  const { run } = attempt;
  switch (role) {
    case 'error':
    case 'request':
      return attempt[role] ?? NULL;
    case 'response':
      return attempt.response ?? propertyOf(attempt.error, 'response') ?? NULL;
    case 'errorOrContext':
      return errorOrContext(attempt);
    case 'attempt':
      return constant(attempt.pass);
    case 'index':
      return constant(attempt.pass - 1);
    case 'unknown':
      return derive('given', [], { origins: Origin.Opaque });
    case 'operation':
      return named(run, 'operation', Origin.Failure);
    case 'stop':
    case 'exit':
      return signal(attempt, attempt.stop, role === 'exit');
    case 'again':
      return signal(attempt, attempt.again, true);
    default:
      if (isConstant(role)) return constant(role.constant);
      return record(
        run,
        Object.fromEntries(Object.entries(role).map(([name, each]) => [name, valueOfRole(each, attempt)])),
      );
  }
}

export function argumentsFor(roles: readonly Role[] | undefined, attempt: Attempt): Value[] {
  return roles?.map((role) => valueOfRole(role, attempt)) ?? [];
}
