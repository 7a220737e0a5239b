import { statusText, throws } from '../failures.js';
import type { CallRow, Library, Stake } from '../types.js';

/** An operation as a command, `new SendEmailCommand(…)`, and as a method of the aggregated client, `sendEmail(…)`. */
function operations(...names: string[]): string {
  return `{${names.flatMap((name) => [`${name}Command`, name[0]!.toLowerCase() + name.slice(1)]).join(',')}}`;
}

const writes = (match: string, stake: Stake, ...key: string[]): CallRow => ({
  match,
  effect: 'write',
  stake,
  key: key.length > 0 ? key : undefined,
});

function aws(service: string, packages: string[], ...calls: CallRow[]): Library {
  return {
    name: `AWS ${service}`,
    packages: packages.map((name) => `@aws-sdk/${name}`),
    commands: true,
    calls: [...calls, { match: '{Get,List,Describe,Head,Query,Scan,BatchGet}*Command', effect: 'read' }],
    failures: {
      status: (status) =>
        throws('Error', statusText(status), { $fault: 'server', $metadata: { httpStatusCode: status } }),
    },
    standingRetries: [
      {
        match: '^*Client',
        builtIn: true,
        retry: {
          name: 'the AWS SDK',
          options: { slot: '0' },
          resends: ({ option }) => option('maxAttempts') !== 1,
          optIns: ['maxAttempts'],
          cure: 'Pass `maxAttempts: 1` to the client that writes.',
        },
      },
    ],
  };
}

export const cloud: Library[] = [
  aws(
    'SQS',
    ['client-sqs'],
    writes(operations('SendMessage', 'SendMessageBatch'), 'queue', '0.@key', '0.Entries.*.@key'),
  ),
  aws(
    'SNS',
    ['client-sns'],
    writes(operations('Publish', 'PublishBatch'), 'queue', '0.@key', '0.PublishBatchRequestEntries.*.@key'),
  ),
  aws('SES', ['client-ses', 'client-sesv2'], writes(operations('Send*Email'), 'message')),
  aws('EventBridge', ['client-eventbridge'], writes(operations('PutEvents'), 'queue')),
  aws(
    'DynamoDB',
    ['client-dynamodb', 'lib-dynamodb'],
    { match: operations('Update', 'UpdateItem'), needs: '0.ConditionExpression', effect: 'converges' },
    {
      ...writes(operations('Update', 'UpdateItem'), 'database'),
      needs: '0.UpdateExpression',
      saying: /list_append|[-+]\s*:/,
    },
    { match: operations('Put', 'PutItem'), effect: 'converges', stake: 'database', key: ['0.Item.{id,pk,PK}'] },
    { match: operations('TransactWrite', 'TransactWriteItems'), effect: 'keyed', stake: 'database', key: ['0.@key'] },
  ),
  aws('S3', ['client-s3'], { match: operations('PutObject'), effect: 'converges', key: ['0.Key'] }),
  aws('Step Functions', ['client-sfn'], writes(operations('StartExecution'), 'record', '0.name')),
  aws('Lambda', ['client-lambda'], { match: operations('Invoke'), effect: 'keyed', key: ['0.@key'] }),
  aws('ECS', ['client-ecs'], writes(operations('RunTask'), 'record', '0.clientToken')),
  { name: 'Google Pub/Sub', packages: ['@google-cloud/pubsub'], calls: [writes('{publishMessage,publish}', 'queue')] },
  {
    name: 'Google Cloud Tasks',
    packages: ['@google-cloud/tasks'],
    calls: [writes('createTask', 'queue', '0.task.name')],
  },
  {
    name: 'BigQuery',
    packages: ['@google-cloud/bigquery'],
    calls: [writes('insert', 'database', '0.insertId', '0.*.insertId')],
  },
  {
    name: 'Azure Service Bus',
    packages: ['@azure/service-bus'],
    calls: [writes('{sendMessages,scheduleMessages}', 'queue', '0.messageId', '0.*.messageId')],
  },
  {
    name: 'QStash',
    packages: ['@upstash/qstash'],
    calls: [writes('{publish,publishJSON,enqueueJSON}', 'queue', '0.@key')],
  },
];
