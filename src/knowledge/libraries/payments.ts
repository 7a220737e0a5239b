import { statusText, throws } from '../failures.js';
import type { CallRow, Library, Outcome } from '../types.js';
import { axiosFailures } from './http-failures.js';

const pays = (match: string, ...key: string[]): CallRow => ({
  match,
  effect: 'write',
  stake: 'money',
  key: key.length > 0 ? key : undefined,
});

const stripeKeyAt = (options: number): string[] => [`${options}.idempotencyKey`, `${options}.headers.@key`];
const stripeKey = [...stripeKeyAt(1), ...stripeKeyAt(2)];

const stripeError = (type: string, message: string, statusCode?: number): Outcome =>
  throws('Error', message, { type, statusCode }, type, 'StripeError');

function stripeStatusType(status: number): string {
  if (status === 402) return 'StripeCardError';
  return status === 400 ? 'StripeInvalidRequestError' : 'StripeAPIError';
}

const stripeCalls: CallRow[] = [
  { ...pays('paymentIntents.create', ...stripeKey), needs: '0.confirm' },
  { ...pays('refunds.create', ...stripeKey), needs: '0.amount' },
  { ...pays('refunds.create', ...stripeKey), second: 'harmless' },
  pays(
    `{charges,transfers,payouts,topups,subscriptions,invoiceItems,creditNotes,creditGrants,outboundPayments,
      outboundTransfers,inboundTransfers}.create`,
    ...stripeKey,
  ),
  pays('{transfers.createReversal,customers.createBalanceTransaction,applicationFees.createRefund}', ...stripeKeyAt(2)),
  pays('meterEvents.create', '0.identifier', ...stripeKey),
  { match: '{paymentIntents,customers,invoices}.create', effect: 'write', key: stripeKey },
  { match: 'invoices.sendInvoice', effect: 'write', stake: 'message', key: stripeKey },
];

// Adyen gives network failures an invented status.
const adyenUnanswered = throws('ApiException', 'socket hang up', { statusCode: 500 });

const ccxtError = (name: string, message: string): Outcome =>
  throws(name, message, {}, 'NetworkError', 'OperationFailed', 'BaseError');

function ccxtStatusError(status: number): Outcome {
  return ccxtError(status === 504 ? 'RequestTimeout' : 'ExchangeNotAvailable', `${status} ${statusText(status)}`);
}

const VIEM_SENDS = '{sendTransaction{,Sync},writeContract{,Sync},deployContract}';

export const payments: Library[] = [
  {
    name: 'Stripe',
    packages: ['stripe'],
    calls: [
      ...stripeCalls,
      { match: '{retrieve*,list*,search}', effect: 'read' },
      { match: 'createPreview', effect: 'harmless' },
      { match: 'create', effect: 'keyed', key: stripeKey },
      { match: '*', effect: 'harmless' },
    ],
    shapes: stripeCalls.map((row) => ({ ...row, match: `{stripe*,*Stripe*,getStripe()}.${row.match}` })),
    failures: {
      timeout: stripeError('StripeConnectionError', 'Request aborted due to timeout being reached (80000ms)'),
      reset: stripeError('StripeConnectionError', 'An error occurred with our connection to Stripe.'),
      status: (status) => stripeError(stripeStatusType(status), statusText(status), status),
    },
  },
  {
    name: 'Square',
    packages: ['square'],
    calls: [
      pays(
        '{payments.create,refunds.refundPayment,giftCards.activities.create,terminal.checkouts.create}',
        '0.idempotencyKey',
      ),
      {
        match: '{orders,customers,invoices,subscriptions,bookings}.create',
        effect: 'write',
        key: ['0.idempotencyKey'],
      },
    ],
  },
  {
    name: 'Adyen',
    packages: ['@adyen/api-library'],
    calls: [
      pays('PaymentsApi.payments', '1.idempotencyKey'),
      pays('{captureAuthorisedPayment,refundCapturedPayment}', '2.idempotencyKey'),
      { match: '{paymentMethods,cardDetails}', effect: 'read' },
    ],
    failures: { timeout: adyenUnanswered, reset: adyenUnanswered },
  },
  {
    name: 'PayPal',
    packages: ['@paypal/paypal-server-sdk'],
    calls: [
      pays(
        '{captureAuthorizedPayment,refundCapturedPayment,createSubscription,captureSubscription}',
        '0.paypalRequestId',
      ),
      { match: 'createOrder', effect: 'write', key: ['0.paypalRequestId'] },
      { match: '{captureOrder,authorizeOrder}', effect: 'keyed', stake: 'money', key: ['0.paypalRequestId'] },
    ],
  },
  {
    name: 'Mollie',
    packages: ['@mollie/api-client'],
    calls: [
      pays(
        `{payments,paymentRefunds,paymentCaptures,orderRefunds,customerSubscriptions,customerPayments,
          balanceTransfers}.create`,
        '0.idempotencyKey',
      ),
      { match: '{customers,orders,paymentLinks}.create', effect: 'write', key: ['0.idempotencyKey'] },
    ],
  },
  {
    name: 'Mercado Pago',
    packages: ['mercadopago'],
    calls: [
      pays(
        '{{Payment,Order,PaymentRefund}{(),}.create,Order{(),}.refund}',
        '0.requestOptions.idempotencyKey',
        'MercadoPagoConfig:0.options.idempotencyKey',
      ),
    ],
  },
  {
    name: 'Braintree',
    packages: ['braintree'],
    calls: [
      pays('transaction.{sale,credit}', '0.apiRequestKey'),
      pays('transaction.refund', '1.apiRequestKey'),
      pays('transaction.submitForPartialSettlement', '2.apiRequestKey'),
    ],
  },
  {
    name: 'Plaid',
    packages: ['plaid'],
    calls: [
      pays(
        `{transfer{Authorization,Refund,Recurring}Create,transferLedger{Deposit,Withdraw,Distribute},bankTransferCreate,
          walletTransactionExecute,paymentInitiation{ConsentPaymentExecute,PaymentReverse}}`,
        '0.idempotency_key',
      ),
      pays('transferCreate', '0.authorization_id'),
      { match: '{*Get,*List}', effect: 'read' },
    ],
    failures: axiosFailures,
  },
  {
    name: 'Xero',
    packages: ['xero-node'],
    calls: [
      pays('create{Payment,BankTransfer}', '2'),
      pays('create{Payments,BatchPayment,ManualJournals,RepeatingInvoices}', '3'),
      pays('create{Invoices,BankTransactions,CreditNotes,CreditNoteAllocation}', '4'),
      { match: 'create{Contacts,Quotes,PurchaseOrders}', effect: 'write', key: ['3'] },
      { match: 'emailInvoice', effect: 'write', stake: 'message', key: ['3'] },
    ],
  },
  {
    name: 'ccxt',
    packages: ['ccxt'],
    calls: [
      // The key is in `params`, which comes last: its place varies by method, and its name by exchange.
      pays('createMarket{Buy,Sell}Order{,WithCost}', '2.@key'),
      pays('create{Limit{Buy,Sell}Order,MarketOrderWithCost}', '3.@key'),
      pays('create{Limit,Market,StopMarket}Order', '4.@key'),
      pays('create{,PostOnly,ReduceOnly,StopLimit}Order', '5.@key'),
      pays('create{Stop,Trigger,StopLoss,TakeProfit}Order', '6.@key'),
      pays('createOrders', '0.*.params.@key'),
      { ...pays('{withdraw,transfer}'), key: 'by name' },
    ],
    failures: {
      timeout: ccxtError('RequestTimeout', 'request timed out (10000 ms)'),
      reset: ccxtError('NetworkError', 'fetch failed'),
      status: ccxtStatusError,
    },
  },
  {
    name: 'ethers',
    packages: ['ethers'],
    calls: [pays('sendTransaction', '0.nonce'), { match: 'broadcastTransaction', effect: 'converges' }],
  },
  {
    name: 'viem',
    packages: ['viem'],
    calls: [
      // An action imported on its own takes the client first.
      pays(`^${VIEM_SENDS}`, '1.nonce'),
      { match: 'writeContract{,Sync}', effect: 'converges', needs: '0.functionName', saying: /^(?:set[A-Z]|approve$)/ },
      pays(VIEM_SENDS, '0.nonce'),
      { match: 'sendRawTransaction{,Sync}', effect: 'converges' },
    ],
  },
  {
    name: 'Solana',
    packages: ['@solana/web3.js'],
    calls: [
      // Given signers, the library signs anew under the latest blockhash.
      { ...pays('sendTransaction'), needs: '1.0' },
      pays('sendAndConfirmTransaction'),
      { ...pays('{sendRawTransaction,sendAndConfirmRawTransaction}'), builtBy: 'Transaction' },
    ],
  },
];
