import { responseOf, statusText, throws } from '../failures.js';
import type { CallRow, Library, Outcome } from '../types.js';

const creates = (match: string, ...key: string[]): CallRow => ({
  match,
  effect: 'write',
  key: key.length > 0 ? key : undefined,
});

const octokitError = (status: number, message: string, answered = false): Outcome =>
  throws('HttpError', message, { status, response: answered ? responseOf(status) : undefined }, 'RequestError');

const octokitWrites = creates(`{issues.create,issues.createComment,pulls.createReview,pulls.createReviewComment,
  pulls.createReplyForReviewComment,gists.create,actions.createWorkflowDispatch,repos.createDispatchEvent,
  repos.createCommitComment,repos.createDeployment}`);

const octokit = {
  calls: [
    octokitWrites,
    { match: '{pulls.create,git.create*,repos.createRelease,issues.createLabel,issues.add*}', effect: 'converges' },
    { match: 'graphql', effect: 'graphql' },
  ],
  failures: {
    // Octokit gives network failures an invented status.
    timeout: octokitError(500, 'The operation was aborted due to timeout'),
    reset: octokitError(500, 'read ECONNRESET'),
    status: (status) => octokitError(status, statusText(status), true),
  },
} satisfies Partial<Library>;

const gmailWrites: CallRow[] = [
  { match: 'users.messages.send', effect: 'write', stake: 'message' },
  creates('users.{messages.insert,drafts.create}'),
];

export const records: Library[] = [
  {
    name: 'Octokit',
    packages: ['octokit', '@octokit/rest', '@octokit/core', '@actions/github'],
    ...octokit,
    shapes: [{ ...octokitWrites, match: `{rest,octokit,github}.${octokitWrites.match}` }],
  },
  {
    name: 'Linear',
    packages: ['@linear/sdk'],
    calls: [
      { match: 'createAttachment', effect: 'converges' },
      creates(
        'create{Issue,Comment,Document,{Project,Initiative}{,Update},ProjectMilestone,Customer{,Need},AgentActivity}',
        '0.id',
      ),
      creates('createIssueBatch', '0.issues.*.id'),
      { match: '{issue,issues,comments,issueSearch}', effect: 'read' },
    ],
  },
  {
    name: 'jira.js',
    packages: ['jira.js'],
    calls: [
      creates('{createIssue,createIssues,addComment,addWorklog,notify}'),
      { match: '{matchIssues,bulkFetchIssues}', effect: 'read' },
    ],
  },
  {
    name: 'Zendesk',
    packages: ['node-zendesk'],
    calls: [creates('tickets.{create,createMany}'), { match: 'createOrUpdate*', effect: 'converges' }],
  },
  {
    name: 'HubSpot',
    packages: ['@hubspot/api-client'],
    // An association links two records once, however often it is made.
    calls: [
      { match: 'associations.{,v4.}{basicApi,batchApi}.create', effect: 'converges' },
      creates('{basicApi,batchApi}.create'),
      { match: 'searchApi.doSearch', effect: 'read' },
    ],
    failures: { status: (code) => throws('Error', statusText(code), { code }) },
  },
  {
    name: 'jsforce',
    packages: ['jsforce'],
    // Metadata is made under a full name that its caller gives.
    calls: [{ match: 'metadata.create', effect: 'converges' }, creates('{create,insert}')],
  },
  { name: 'Airtable', packages: ['airtable'], calls: [creates('create')] },
  {
    name: 'Notion',
    packages: ['@notionhq/client'],
    calls: [creates('{pages.create,comments.create,databases.create,blocks.children.append}')],
    failures: {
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
  },
  {
    name: 'Replicate',
    packages: ['replicate'],
    calls: [creates('trainings.create'), { match: '{run,predictions.create}', effect: 'harmless' }],
  },
];
