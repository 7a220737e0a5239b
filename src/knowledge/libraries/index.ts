import type { Library } from '../types.js';
import { agents } from './agents.js';
import { cloud } from './cloud.js';
import { databases } from './databases.js';
import { generators } from './generators.js';
import { httpClients } from './http-clients.js';
import { jobs } from './jobs.js';
import { messaging } from './messaging.js';
import { payments } from './payments.js';
import { records } from './records.js';
import { retryWrappers } from './retry-wrappers.js';
import { sdkRetries } from './sdk-retries.js';
import { webhooks } from './webhooks.js';

export const FAMILIES: Readonly<Record<string, readonly Library[]>> = {
  'Retry wrappers': retryWrappers,
  'HTTP and GraphQL clients': httpClients,
  'SDKs that retry by themselves': sdkRetries,
  'Agent frameworks and model SDKs': agents,
  'Jobs and durable steps': jobs,
  'Webhook senders': webhooks,
  Payments: payments,
  'Email and chat': messaging,
  'Tickets, CRMs and documents': records,
  Cloud: cloud,
  Databases: databases,
  'Ids and clocks': generators,
};

export const LIBRARIES: readonly Library[] = Object.values(FAMILIES).flat();
