import { useMemo, useState, type ReactNode } from 'react';
import { TransportContext } from './calls.js';
import { CallError, type Transport } from './transport.js';

interface Question {
  planText: string;
  isAgain: boolean;
  answer(isApproved: boolean): void;
}

/** A call that needs approval shows its plan, and is then sent again with the ticket, or the ticket is dropped. */
function asking(transport: Transport, ask: (question: Question) => void): Transport {
  const call: Transport['call'] = (name, input) =>
    transport.call(name, input).catch(async (error: unknown) => {
      if (!(error instanceof CallError)) throw error;
      const { ticket, planText } = error.failure;
      if (!ticket || !planText) throw error;
      const isAgain = error.failure.error.code === 'approval_mismatch';
      if (await new Promise((answer) => ask({ planText, isAgain, answer })))
        return call(name, { ...input, approve: ticket });
      await transport.call('plans.decline', { ticket });
      throw new CallError({ error: { code: 'declined', message: 'Nothing ran.' } });
    });
  return { ...transport, call };
}

export function Approvals({ transport, children }: { transport: Transport; children: ReactNode }): ReactNode {
  const [questions, setQuestions] = useState<Question[]>([]);
  const approving = useMemo(() => asking(transport, (one) => setQuestions((all) => [...all, one])), [transport]);
  const [question] = questions;
  function answer(isApproved: boolean): void {
    setQuestions((all) => all.slice(1));
    question!.answer(isApproved);
  }
  return (
    <TransportContext value={approving}>
      {children}
      {question && (
        <dialog
          aria-labelledby="plan-title"
          ref={(dialog) => void (dialog && !dialog.open && dialog.showModal())}
          onCancel={() => answer(false)}
        >
          <h2 id="plan-title">Run exactly this?</h2>
          {question.isAgain && <p className="problem">The plan changed, or its approval ran out. Nothing ran.</p>}
          <pre>{question.planText}</pre>
          <div className="row end">
            <button onClick={() => answer(false)}>Decline</button>
            <button className="primary" onClick={() => answer(true)}>
              Approve and run
            </button>
          </div>
        </dialog>
      )}
    </TransportContext>
  );
}
