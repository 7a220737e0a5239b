import { responseOf, statusText, throws } from '../failures.js';
import type { CallRow, Library, Outcome } from '../types.js';
import { anyKyFailures, axiosFailures } from './http-failures.js';
import { overFetch } from './sdk-failures.js';

const creates = (match: string, ...key: string[]): CallRow => ({
  match,
  effect: 'write',
  key: key.length > 0 ? key : undefined,
});

const octokitError = (status: number, message: string, answered = false): Outcome =>
  throws('HttpError', message, { status, response: answered ? responseOf(status) : undefined }, 'RequestError');

/** The calls whose form is Octokit's alone. */
const octokitOnly = creates(`{issues.createComment,pulls.createReview,pulls.createReviewComment,
  pulls.createReplyForReviewComment,gists.create,actions.createWorkflowDispatch,repos.createDispatchEvent,
  repos.createCommitComment,repos.createDeployment}`);

const linearError = (type: string, message: string, status?: number): Outcome =>
  throws('Error', message, { type, status }, `${type.replace('Error', '')}LinearError`, 'LinearError');

const airtableError = (error: string, message: string, statusCode: number | null): Outcome => ({
  throws: { classes: ['AirtableError'], fields: { error, message, statusCode } },
});

const AIRTABLE_ERRORS: Readonly<Record<number, string>> = { 500: 'SERVER_ERROR', 503: 'SERVICE_UNAVAILABLE' };

const NOTION_CODES: Readonly<Record<number, string>> = {
  400: 'validation_error',
  409: 'conflict_error',
  429: 'rate_limited',
  500: 'internal_server_error',
  503: 'service_unavailable',
  504: 'gateway_timeout',
};

function notionError(status: number): Outcome {
  const code = NOTION_CODES[status];
  return throws(
    code ? 'APIResponseError' : 'UnknownHTTPResponseError',
    statusText(status),
    { status, code: code ?? 'notionhq_client_response_error' },
    'HTTPResponseError',
  );
}

const gmailWrites: CallRow[] = [
  { match: 'users.messages.send', effect: 'write', stake: 'message' },
  creates('users.messages.insert'),
  { ...creates('users.drafts.create'), second: 'harmless' },
];

export const records: Library[] = [
  {
    name: 'Octokit',
    packages: ['@octokit/rest', '@octokit/core', '@actions/github', 'octokit'],
    checked: '22.0.1',
    calls: [
      octokitOnly,
      creates('issues.create'),
      { match: '{pulls.create,git.create*,repos.createRelease,issues.createLabel,issues.add*}', effect: 'converges' },
      { match: 'graphql', effect: 'graphql' },
    ],
    shapes: [
      octokitOnly,
      creates('{rest,octokit,github}.issues.create'),
      { ...creates('issues.create'), needs: '0.repo' },
    ],
    failures: {
      // Octokit gives network failures an invented status.
      timeout: octokitError(500, 'The operation was aborted due to timeout'),
      reset: octokitError(500, 'read ECONNRESET'),
      status: (status) => octokitError(status, statusText(status), true),
    },
  },
  {
    name: 'Linear',
    packages: ['@linear/sdk'],
    checked: '104.2.0',
    calls: [
      { match: 'createAttachment', effect: 'converges' },
      { ...creates('createCustomer', '0.id'), second: 'unknown' },
      creates(
        'create{Issue,Comment,Document,{Project,Initiative}{,Update},ProjectMilestone,CustomerNeed,AgentActivity}',
        '0.id',
      ),
      creates('createIssueBatch', '0.issues.*.id'),
      { match: '{issue,issues,comments,issueSearch}', effect: 'read' },
    ],
    failures: {
      timeout: linearError('Unknown', 'The operation was aborted due to timeout'),
      reset: linearError('Unknown', 'Fetch failed'),
      status: (status) =>
        linearError(
          status < 500 ? 'AuthenticationError' : status === 500 ? 'InternalError' : 'NetworkError',
          statusText(status),
          status,
        ),
    },
  },
  {
    name: 'jira.js',
    packages: ['jira.js'],
    checked: '5.4.0',
    calls: [
      creates('{createIssue,createIssues,addComment,addWorklog,notify}'),
      { match: '{matchIssues,bulkFetchIssues}', effect: 'read' },
    ],
  },
  {
    name: 'Zendesk',
    packages: ['node-zendesk'],
    checked: '6.0.1',
    calls: [creates('tickets.{create,createMany}'), { match: 'createOrUpdate*', effect: 'converges' }],
  },
  {
    name: 'HubSpot',
    packages: ['@hubspot/api-client'],
    checked: '13.5.0',
    // An association links two records once, however often it is made.
    calls: [
      { match: 'associations.{,v4.}{basicApi,batchApi}.create', effect: 'converges' },
      { ...creates('{contacts,companies}.{basicApi,batchApi}.create'), second: 'unknown' },
      creates('{basicApi,batchApi}.create'),
      { match: 'searchApi.doSearch', effect: 'read' },
    ],
    failures: { status: (code) => throws('Error', `HTTP-Code: ${code}`, { code }, 'ApiException') },
  },
  {
    name: 'jsforce',
    packages: ['jsforce'],
    checked: '3.10.16',
    // Metadata is made under a full name that its caller gives.
    calls: [{ match: 'metadata.create', effect: 'converges' }, creates('{create,insert}')],
  },
  {
    name: 'Airtable',
    packages: ['airtable'],
    checked: '0.12.2',
    calls: [creates('create')],
    failures: {
      timeout: airtableError('CONNECTION_ERROR', 'The operation was aborted.', null),
      reset: airtableError('CONNECTION_ERROR', 'socket hang up', null),
      status: (status) => airtableError(AIRTABLE_ERRORS[status] ?? 'UNEXPECTED_ERROR', statusText(status), status),
    },
  },
  {
    name: 'Notion',
    packages: ['@notionhq/client'],
    checked: '5.26.0',
    calls: [creates('{pages.create,comments.create,databases.create,blocks.children.append}')],
    failures: {
      ...overFetch(notionError),
      timeout: throws('RequestTimeoutError', 'Request to Notion API has timed out', {
        code: 'notionhq_client_request_timeout',
      }),
    },
  },
  {
    name: 'Google APIs',
    packages: ['googleapis', '@googleapis/*'],
    calls: [
      ...gmailWrites,
      creates('{events.insert,files.create,files.copy}', '0.requestBody.id', '0.resource.id'),
      creates('drives.create', '0.requestId'),
      creates('{events.quickAdd,values.append,spreadsheets.create,sheets.copyTo}'),
      { match: 'drafts.send', effect: 'converges' },
    ],
    shapes: gmailWrites,
    generators: [{ match: 'files.generateIds' }],
    failures: {
      timeout: throws('Error', 'The operation was aborted.', { code: 'TimeoutError' }, 'GaxiosError'),
      reset: throws('Error', 'socket hang up', { code: 'ECONNRESET' }, 'GaxiosError'),
      status: (status) =>
        throws('Error', statusText(status), { status, code: status, response: { status } }, 'GaxiosError'),
    },
  },
  {
    name: 'google-spreadsheet',
    packages: ['google-spreadsheet'],
    checked: '5.3.0',
    calls: [
      creates('{addRow,addRows,appendCells,createNewSpreadsheetDocument}'),
      { match: 'addSheet', effect: 'converges' },
    ],
    failures: axiosFailures,
    failuresWhen: { majors: [5, Infinity], failures: anyKyFailures },
  },
  {
    name: 'Replicate',
    packages: ['replicate'],
    checked: '1.4.0',
    calls: [creates('trainings.create'), { match: '{run,predictions.create}', effect: 'harmless' }],
    failures: overFetch((status) =>
      throws('ApiError', `Request failed with status ${status}`, { response: { status } }),
    ),
  },
];
