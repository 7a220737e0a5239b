import { statusText, throws } from '../failures.js';
import type { CallRow, Library } from '../types.js';
import { axiosFailures } from './http-failures.js';

const stripeKey = ['1.idempotencyKey', '2.idempotencyKey'];

const stripeError = (type: string, message: string, statusCode?: number): ReturnType<typeof throws> =>
  throws('Error', message, { type, statusCode }, type, 'StripeError');

function stripeStatusType(status: number): string {
  if (status === 402) return 'StripeCardError';
  return status === 400 ? 'StripeInvalidRequestError' : 'StripeAPIError';
}

const stripeCalls: CallRow[] = [
  { match: 'paymentIntents.create', needs: '0.confirm', effect: 'write', stake: 'money', key: stripeKey },
  {
    match: '{charges.create,refunds.create,transfers.create,payouts.create,subscriptions.create,invoiceItems.create}',
    effect: 'write',
    stake: 'money',
    key: stripeKey,
  },
  {
    match: '{transfers.createReversal,customers.createBalanceTransaction}',
    effect: 'write',
    stake: 'money',
    key: ['2.idempotencyKey'],
  },
  { match: '{paymentIntents,customers,invoices}.create', effect: 'write', key: stripeKey },
  { match: 'invoices.sendInvoice', effect: 'write', stake: 'message', key: stripeKey },
  { match: 'meterEvents.create', effect: 'write', stake: 'money', key: ['0.identifier', ...stripeKey] },
];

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
      { match: '{payments.create,refunds.refundPayment}', effect: 'write', stake: 'money', key: ['0.idempotencyKey'] },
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
      {
        match: '{PaymentsApi.payments,captureAuthorisedPayment,refundCapturedPayment}',
        effect: 'write',
        stake: 'money',
        key: ['1.idempotencyKey', '2.idempotencyKey'],
      },
      { match: '{paymentMethods,cardDetails}', effect: 'read' },
    ],
  },
  {
    name: 'PayPal',
    packages: ['@paypal/paypal-server-sdk'],
    calls: [
      {
        match: '{captureAuthorizedPayment,refundCapturedPayment,createSubscription,captureSubscription}',
        effect: 'write',
        stake: 'money',
        key: ['0.paypalRequestId'],
      },
      { match: 'createOrder', effect: 'write', key: ['0.paypalRequestId'] },
    ],
  },
  {
    name: 'Mollie',
    packages: ['@mollie/api-client'],
    calls: [
      {
        match: '{payments,paymentRefunds,customerSubscriptions,customerPayments}.create',
        effect: 'write',
        stake: 'money',
        key: ['0.idempotencyKey'],
      },
      { match: 'customers.create', effect: 'write', key: ['0.idempotencyKey'] },
    ],
  },
  {
    name: 'Mercado Pago',
    packages: ['mercadopago'],
    calls: [
      {
        match: '{Payment,Order,PaymentRefund}{(),}.create',
        effect: 'write',
        stake: 'money',
        key: ['0.requestOptions.idempotencyKey', 'MercadoPagoConfig:0.options.idempotencyKey'],
      },
    ],
  },
  {
    name: 'Braintree',
    packages: ['braintree'],
    calls: [
      {
        match: 'transaction.{sale,credit,refund,submitForPartialSettlement}',
        effect: 'write',
        stake: 'money',
        key: ['*.apiRequestKey'],
      },
    ],
  },
  {
    name: 'Plaid',
    packages: ['plaid'],
    calls: [
      {
        match: `{transferAuthorizationCreate,transferRefundCreate,transferRecurringCreate,transferLedgerDeposit,
          transferLedgerWithdraw,walletTransactionExecute}`,
        effect: 'write',
        stake: 'money',
        key: ['0.idempotency_key'],
      },
      { match: 'transferCreate', effect: 'write', stake: 'money', key: ['0.authorization_id'] },
      { match: '{*Get,*List}', effect: 'read' },
    ],
    failures: axiosFailures,
  },
  {
    name: 'Xero',
    packages: ['xero-node'],
    calls: [
      { match: '{createPayment,createBankTransfer}', effect: 'write', stake: 'money', key: ['2'] },
      { match: 'create{Payments,BatchPayment,ManualJournals}', effect: 'write', stake: 'money', key: ['3'] },
      { match: 'create{Invoices,BankTransactions,CreditNotes}', effect: 'write', stake: 'money', key: ['4'] },
      { match: 'create{Quotes,PurchaseOrders}', effect: 'write', stake: 'money', key: ['3'] },
      { match: 'createContacts', effect: 'write', key: ['3'] },
    ],
  },
  {
    name: 'ccxt',
    packages: ['ccxt'],
    calls: [{ match: 'create{,Market*,Limit*}Order', effect: 'write', stake: 'money', key: ['*.@key'] }],
  },
  {
    name: 'ethers',
    packages: ['ethers'],
    calls: [
      { match: 'sendTransaction', effect: 'write', stake: 'money', key: ['0.nonce'] },
      { match: 'broadcastTransaction', effect: 'converges' },
    ],
  },
  {
    name: 'viem',
    packages: ['viem'],
    calls: [
      { match: '{sendTransaction,writeContract}', effect: 'write', stake: 'money', key: ['0.nonce'] },
      { match: 'sendRawTransaction', effect: 'converges' },
    ],
  },
  {
    name: 'Solana',
    packages: ['@solana/web3.js'],
    calls: [
      { match: 'sendTransaction', needs: '1.0', effect: 'write', stake: 'money' },
      { match: 'sendRawTransaction', effect: 'write', stake: 'money', builtBy: 'Transaction' },
    ],
  },
];
