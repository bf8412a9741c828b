// Generated from /openapi.json by `npm run generate`. Do not edit.
import type { LosslessNumber } from "lossless-json";

export interface paths {
    "/v1/agents": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the agents */
        get: operations["list-agents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List who asked for, allowed and did what, oldest first */
        get: operations["list-audit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit/calls": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List calls as policy saw them, with what became of each, oldest first
         * @description A page may hold fewer than its limit, or none, and still have a next.
         */
        get: operations["list-recorded-calls"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit/chains": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Check each task's events against their hashes */
        get: operations["verify-audit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit/checkpoints": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the signed checkpoints, oldest first */
        get: operations["list-checkpoints"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit/signed-keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the stored API keys that work, with what vouches for each
         * @description A page may hold fewer than its limit, or none, and still have a next.
         */
        get: operations["list-signed-keys"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit/signed-tasks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List every task as it is now, with what has been signed of it */
        get: operations["list-signed-tasks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/callbacks/{call}/{secret}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Report the outcome or the progress of an accepted call
         * @description The tool is given this URL with the call. A report that contradicts the call's outcome gets 409.
         */
        post: operations["call-back"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/calls": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Run one call with no model */
        post: operations["create-call"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/cancellations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Cancel the tasks of an agent, a user, a tool or a tenant, a page at a time */
        post: operations["cancel-tasks"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/connection-keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the keys that encrypt users' tokens, and how much still needs each */
        get: operations["list-connection-keys"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/connections": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the accounts that users have connected, without their tokens */
        get: operations["list-connections"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/consents": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Say which user has come to a connection's return_url, and so connect the account */
        post: operations["complete-consent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/decisions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Approve or reject several requests */
        post: operations["decide-requests"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/definitions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the agents, policies, totals, playbooks and triggers in force */
        get: operations["list-definitions"];
        put?: never;
        /** Store a file's agents, policies, totals, playbooks and triggers as new versions */
        post: operations["apply"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/definitions/{kind}/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List who applied which version, newest first, with each one's source and difference */
        get: operations["list-versions"];
        put?: never;
        post?: never;
        /** Take an applied object out of force */
        delete: operations["remove-definition"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/definitions/{kind}/{name}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Put an earlier version in force again */
        post: operations["restore-version"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/eval-runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the stored runs of evaluations, newest first */
        get: operations["list-eval-runs"];
        put?: never;
        /** Store the report of an evaluation */
        post: operations["store-eval-run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/eval-runs/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get a stored run with its report */
        get: operations["get-eval-run"];
        put?: never;
        post?: never;
        /** Delete a stored run, and leave its tasks */
        delete: operations["delete-eval-run"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/eval-runs/{id}/comparison": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say how a stored run differs from another */
        get: operations["compare-eval-runs"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/files": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Store a file for a message or a call
         * @description The body is the file's bytes, 32 MiB at most, with their Content-Type. A file that no task takes within a day is removed.
         */
        post: operations["upload-file"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/files/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get the bytes of a file */
        get: operations["get-file"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the API keys, without their secrets
         * @description The first page begins with those of the orchestrator's file, which do not count towards its limit.
         */
        get: operations["list-keys"];
        put?: never;
        /** Create an API key, and show its secret once */
        post: operations["create-key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keys/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** End a key, on every replica */
        delete: operations["revoke-key"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keys/{id}/expiry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Set when a key stops working */
        post: operations["expire-key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/locks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List which call has each lock, and which wait for it */
        get: operations["list-locks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/overview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Add up the tasks, waits, errors, approval times and cost of a period, over time and by agent */
        get: operations["get-overview"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/pauses": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the pauses that hold, oldest first */
        get: operations["list-pauses"];
        put?: never;
        /** Keep matching calls from starting, on every replica */
        post: operations["create-pause"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/pauses/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** End a pause, so that its calls go on */
        delete: operations["resume"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/playbook-trials": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Go through a playbook's draft with results that the caller gives. No tool runs, and nothing is stored */
        post: operations["try-playbook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/requests": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List what waits for a person, oldest first */
        get: operations["list-requests"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/requests/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get a request */
        get: operations["get-request"];
        put?: never;
        /** Approve, reject, answer or settle */
        post: operations["decide-request"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List or search tasks, newest first
         * @description With text, user_contains, tool or decision, a page may hold fewer than its limit, or none, and still have a next.
         */
        get: operations["list-tasks"];
        put?: never;
        /** Start a conversation */
        post: operations["create-task"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get a task */
        get: operations["get-task"];
        put?: never;
        post?: never;
        /** Cancel a task's open work, and remove its content */
        delete: operations["erase-task"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks/{id}/calls/{call}/result": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get the whole result of a call */
        get: operations["get-result"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Stop work on the latest message */
        post: operations["cancel-task"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks/{id}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a task's events, or follow them with Accept: text/event-stream */
        get: operations["list-events"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks/{id}/messages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Continue a conversation */
        post: operations["send-message"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks/{id}/prompts/{seq}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Rebuild the body that was sent for a model.request event */
        get: operations["get-prompt"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks/{id}/reminders": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a task's reminders that are still to come */
        get: operations["list-reminders"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks/{id}/reminders/{reminder}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Cancel a reminder, and list the others */
        delete: operations["cancel-reminder"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tasks/{id}/undo": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Take back what a task has done
         * @description The answer is the task that makes the undo calls. Once it is completed, its output is an UndoReport.
         */
        post: operations["undo-task"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tools": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the tools, with their workers and backlog */
        get: operations["list-tools"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tools/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get one tool, with its workers and backlog */
        get: operations["get-tool"];
        put?: never;
        post?: never;
        /** Retire a tool that no worker serves, and end the calls that wait to start */
        delete: operations["retire-tool"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tools/{name}/failures": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List a tool's failed attempts, the newest task's first
         * @description It has only the tasks that the caller may read, and no evaluations.
         */
        get: operations["list-tool-failures"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tools/{name}/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the definitions that workers have registered for a tool, newest first
         * @description A page holds at most 20.
         */
        get: operations["list-tool-versions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/tools/{name}/workers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the workers that serve a tool */
        get: operations["list-tool-workers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/totals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List where each total stands, for each key */
        get: operations["list-totals"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the triggers, with their last and next runs and their errors */
        get: operations["list-triggers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Take a webhook
         * @description The body and the headers are the sender's own, with its signature. The answer comes once the task is committed.
         */
        post: operations["deliver-webhook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/triggers/{name}/runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Run a trigger by hand */
        post: operations["fire-trigger"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/usage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Add up the tokens that models have used, and their cost */
        get: operations["list-usage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/user-tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List who has minted a token for which end user, newest first */
        get: operations["list-user-tokens"];
        put?: never;
        /** Mint a short-lived token for one end user's chats with one agent */
        post: operations["create-user-token"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/user-tokens/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** End one token of an end user, on every replica */
        delete: operations["revoke-user-token"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{user}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Erase an end user's tasks and connections */
        delete: operations["erase-user"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{user}/connections/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Store a user's tokens, and let the calls go on that wait for them */
        put: operations["store-tokens"];
        post?: never;
        /** Remove a user's tokens, and have the provider make them void */
        delete: operations["revoke-connection"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{user}/connections/{name}/link": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Get a link at which a user connects an account, ahead of any task */
        post: operations["create-connection-link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/users/{user}/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Export all that is stored of an end user */
        get: operations["export-user"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/warnings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List what is amiss with the definitions in force */
        get: operations["list-warnings"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Activity: {
            /**
             * Format: int64
             * @description Approvals that were asked for.
             */
            approvals: number;
            /**
             * Format: int64
             * @description Attempts at a call that have ended.
             */
            attempts: number;
            /** Format: int64 */
            cancelled: number;
            /**
             * Format: int64
             * @description A conversation counts as completed, failed or cancelled each time that it ends.
             */
            completed: number;
            /**
             * Format: int64
             * @description Approvals that were approved or rejected.
             */
            decided: number;
            /**
             * Format: int64
             * @description Approvals that nobody decided in time.
             */
            expired: number;
            /** Format: int64 */
            failed: number;
            /**
             * Format: int64
             * @description Those that failed, had no effect, or whose outcome was unknown.
             */
            failed_attempts: number;
            /**
             * Format: int64
             * @description Times that a call began to wait for a pause, a lock or a total.
             */
            holds: number;
            /**
             * Format: int64
             * @description Calls that ended with invalid_arguments or unknown_tool.
             */
            invalid_calls: number;
            /**
             * Format: double
             * @description How long the decided ones were open, to within 20%.
             */
            median_seconds?: number | LosslessNumber;
            /**
             * Format: int64
             * @description Requests to a model that brought no usable reply.
             */
            model_errors: number;
            /**
             * Format: int64
             * @description Requests of any other kind that were opened.
             */
            other_requests: number;
            /**
             * Format: double
             * @description The 90th percentile of the same.
             */
            p90_seconds?: number | LosslessNumber;
            /**
             * Format: int64
             * @description New tasks.
             */
            started: number;
            usage: components["schemas"]["Usage"];
        };
        Agent: {
            /** @description Set if other agents can call it. */
            description?: string;
            model: string;
            name: string;
            /** @description With find_tools: those that are offered without a search. */
            pinned_tools?: string[];
            /** @description Names and globs. */
            tools: string[];
            /** Format: int64 */
            version: number;
        };
        AgentSeries: {
            /** @description It is empty for the calls with no model. */
            agent: string;
            steps: components["schemas"]["Activity"][];
            total: components["schemas"]["Activity"];
            /**
             * Format: int64
             * @description The tasks whose status is waiting, whenever they began.
             */
            waiting_now: number;
        };
        Answer: {
            /** @description The calls that really ran since the user's message. */
            calls?: components["schemas"]["RanCall"][];
            output: unknown;
        };
        Applied: {
            items: components["schemas"]["Definition"][];
            next?: string;
            /** @description What is probably a mistake, and did not stop the change. One about a place in the file begins with its name and the line. */
            warnings?: string[];
        };
        Apply: {
            /**
             * Format: int64
             * @description For a file with one definition: refuse the change unless this is still its latest revision. With 0, it must not be in force.
             */
            based_on?: number | null;
            /** @description YAML or JSON. */
            content: string;
            /** @description Check, and store nothing. */
            dry_run?: boolean | null;
            /** @description The file's name, for the messages about it. */
            name?: string | null;
            /** @description The values for ${NAME}. The server's own environment is never read. */
            variables?: {
                [key: string]: string;
            } | null;
        };
        ArgumentChange: {
            is?: unknown;
            /** @example address.city */
            path: string;
            was?: unknown;
        };
        ArgumentOrigin: {
            /** @description The call that this event is about. */
            call?: string;
            /**
             * Format: int64
             * @description The seq of the task's event in which it stands.
             */
            event?: number;
            /**
             * @description Where the value stands. With unsearched it was not found, but may stand in untrusted content that could not be searched.
             * @enum {string}
             */
            in?: "context" | "message" | "answer" | "edit" | "call" | "result" | "unsearched";
            /** @description When one request is fetched: that place in the console. */
            link?: string;
            /**
             * @description For a list or an object, that of its least trusted part.
             * @enum {string}
             */
            origin: "bound" | "user" | "tool" | "untrusted" | "model";
            /**
             * @description A member of an argument is listed only if it came from elsewhere than what it is part of.
             * @example address.city
             */
            path: string;
            /** @description That call's tool. */
            tool?: string;
        };
        AttemptEnded: {
            /** Format: int64 */
            attempt: number;
            /** @description For operators. The model does not see it. */
            detail?: string;
            error?: components["schemas"]["Error"];
            /** @description The report came after the attempt had been given up. */
            late?: boolean;
            outcome: string;
            tool: string;
        };
        AttemptStarted: {
            /** Format: int64 */
            attempt: number;
            tool: string;
            worker: string;
        };
        AuditEntry: {
            agent?: string;
            /** @description The task is an evaluation, whose people are played. */
            evaluation?: boolean;
            event: components["schemas"]["Event"];
            /** @description It covers this event and all the task's earlier ones. */
            hash: string;
            submitter?: string;
            /** @description For a change of an agent, the policies or a playbook, and for a pause, it is the word definitions. */
            task: string;
            tenant?: string;
            user?: string;
        };
        CallAccepted: {
            /** Format: date-time */
            expires_at: string;
            /** @description The tool's first response, cut at 32 KiB. The model does not see it. */
            response?: unknown;
            tool: string;
        };
        CallEdited: {
            arguments: unknown;
            by: string;
            /** @description Where the new arguments came from, if a rule asks. */
            origins?: components["schemas"]["ArgumentOrigin"][];
            tool: string;
        };
        CallHeld: {
            /** @description The call that holds the lock. */
            holder?: string;
            /** @enum {string} */
            kind: "pause" | "lock" | "total";
            lock?: string;
            pause?: string;
            tool: string;
            total?: string;
        };
        CallJudged: {
            /** @enum {string} */
            action: "allow" | "require_approval" | "deny";
            /** @description For each fact, the call that has looked it up. */
            facts?: {
                [key: string]: string;
            };
            /** @description Where the arguments came from, if only a new policy asks. */
            origins?: components["schemas"]["ArgumentOrigin"][];
            /**
             * Format: int64
             * @description The version of the policies.
             */
            policy_version?: number;
            /** @description The rule's reason. */
            reason?: string;
            /**
             * @description The rule that has decided. It is absent if none has matched.
             * @example policies[2]
             */
            rule?: string;
            tool: string;
            /** @description Each total as a number, with the call included. */
            totals?: {
                [key: string]: unknown;
            };
        };
        CallOutcome: {
            /** Format: int64 */
            attempts?: number;
            /** @description Of a playbook or an agent, only those who may read the task get the message. */
            error?: components["schemas"]["Error"];
            /** @description Only for those who may read the task. It is an excerpt if the result is large. */
            result?: unknown;
            /**
             * @description With waiting, it waits for a person again.
             * @enum {string}
             */
            state: "waiting" | "under_way" | "succeeded" | "failed" | "not_run" | "unknown";
        };
        CallPreviewed: {
            arguments: unknown;
            needs_approval: boolean;
            /** @description Why it needs approval, if its rule says. */
            reason?: string;
            tool: string;
        };
        CallProgress: {
            text: string;
            tool: string;
        };
        CallProposed: {
            /** @description The agent on whose behalf the call is made, if that is not the task's own. */
            agent?: string;
            /** @description The bytes that will run. Absent if the call was refused before it had valid ones. */
            arguments?: unknown;
            effect?: string;
            /** @description What policy has said, if it could say so at once. Otherwise call.judged follows. */
            judgement?: components["schemas"]["Judgement"];
            /** @description Where the arguments came from, if a rule asks. */
            origins?: components["schemas"]["ArgumentOrigin"][];
            /**
             * @description Set if policy makes the call, for the one that it is under: facts.NAME, verify or poll.
             * @example facts.order
             */
            purpose?: string;
            /** @description The step of a playbook that makes the call. */
            step?: string;
            tool: string;
            /** Format: int64 */
            tool_version?: number;
            /** @description The call that this one takes back. */
            undoes?: string;
        };
        CallQueued: {
            /** Format: int64 */
            attempt: number;
            tool: string;
        };
        CallReported: {
            /** @description The call had another outcome already, which stands. */
            contradicts?: boolean;
            /** @enum {string} */
            outcome: "succeeded" | "failed";
            /** @description The start of the result or the error, if the report has not ended the call. */
            said?: string;
            tool: string;
            /**
             * @description url, poll or trigger:NAME, or worker for a contradiction.
             * @example trigger:payments
             */
            via: string;
        };
        CallResult: {
            error?: components["schemas"]["Error"];
            /** @description The files that came with the result. */
            files?: components["schemas"]["File"][];
            /** @description What the model is told besides, such as that a person changed the arguments. */
            note?: string;
            result?: unknown;
            /** @description Why the model reads the result as it is. */
            shorten_error?: string;
            /** @description What the model reads in place of the result, by the tool's shorten. */
            shortened?: unknown;
            /**
             * Format: int64
             * @description Set when result is only an excerpt: the bytes in the whole.
             */
            size?: number;
            tool: string;
        };
        CallSettled: {
            error?: components["schemas"]["Error"];
            /** @description The files that came with the result. */
            files?: components["schemas"]["File"][];
            /** @description What the model is told besides, such as that a person changed the arguments. */
            note?: string;
            result?: unknown;
            /** @description Why the model reads the result as it is. */
            shorten_error?: string;
            /** @description What the model reads in place of the result, by the tool's shorten. */
            shortened?: unknown;
            /**
             * Format: int64
             * @description Set when result is only an excerpt: the bytes in the whole.
             */
            size?: number;
            tool: string;
        };
        CallVerified: {
            /** @description The call that has looked it up. */
            look_up: string;
            /** @enum {string} */
            outcome: "succeeded" | "failed";
            tool: string;
        };
        Callback: {
            /** @description The conversation goes on meanwhile. */
            background?: boolean;
            /**
             * Format: int64
             * @description How long an accepted call waits for its outcome.
             */
            expires_ms?: number;
            /** @description CEL over response and args: what a webhook trigger knows the call by. */
            key?: string;
            poll?: components["schemas"]["Poll"];
        };
        CallbackReport: {
            /** @description The call has failed, and has had no effect. A text, or an object with a message. */
            error?: unknown;
            /** @description How far it has come. The call goes on waiting. */
            progress?: string | null;
            /** @description The call has succeeded. Any JSON value. */
            result?: unknown;
        } & {
            [key: string]: unknown;
        };
        CallbackTaken: {
            /** @description The call had this outcome already. */
            repeated?: boolean;
        };
        CancelTasks: {
            agent?: string | null;
            /** @description The next of the previous answer. Go on until there is none, also after an answer with no items. */
            cursor?: string | null;
            /** @description List the tasks, and cancel none. */
            dry_run?: boolean | null;
            /** @description The default is the caller's. Only a caller who has none may name another. */
            tenant?: string | null;
            /** @description Tasks with an open call to this tool or playbook. */
            tool?: string | null;
            user?: string | null;
        };
        CancelledTask: {
            agent?: string;
            id: string;
            tenant?: string;
            user?: string;
            /** @description Its status before. A task that had ended still had something open, such as a reminder. */
            was: string;
        };
        CannedResult: {
            /** @description It fits only calls that have these arguments, and maybe more. */
            arguments?: Record<string, unknown> | null;
            /** @description The tool fails with this message. */
            error?: string | null;
            /** @enum {string|null} */
            fault?: "timeout" | "unknown" | "unavailable" | null;
            result?: unknown;
            tool: string;
        };
        CaseChange: {
            before: components["schemas"]["EvalRate"];
            case: string;
            /**
             * @description A case passes if all its trials do. With no_verdict, all of them ended in an error in one of the runs.
             * @enum {string}
             */
            change: "newly_fails" | "worse" | "newly_passes" | "better" | "added" | "removed" | "no_verdict";
            now: components["schemas"]["EvalRate"];
            /** @description It passes less often than it did, or it fails and had no verdict before. */
            regression?: boolean;
            /** @description That of the run's first trial that failed, or else of its first. */
            task?: string;
        };
        Chain: {
            /**
             * Format: int64
             * @description The seq of the first event that was altered or is missing.
             */
            altered_at?: number;
            /** @description Set if that event is intact, but the bytes of this file of it are altered or missing. */
            altered_file?: string;
            /** Format: int64 */
            events: number;
            /** @description The hash of the last event. */
            head: string;
            task: string;
        };
        CheckRequest: {
            argument?: string;
            calls?: components["schemas"]["ModelCall"][];
            error?: string;
            /** @description plain, listed or argument. */
            kind: string;
            text?: string;
            tool?: string;
        };
        Checkpoint: {
            /** @description JSON, exactly as it was signed. */
            body: string;
            /** @description The hash that the chain of definitions has now, at the event that was signed. */
            definitions_found?: string;
            /** @description The tasks that the body names, and whose head in this checkpoint is gone. */
            lost?: string[];
            /** Format: int64 */
            number: number;
            /** @description Ed25519 over the body, in base64. */
            signature: string;
        };
        Connection: {
            /** Format: date-time */
            connected_at: string;
            /**
             * Format: date-time
             * @description When the access token ends, if that is known.
             */
            expires_at?: string;
            /** @description Why the latest refresh has failed, if it has. */
            fault?: string;
            /** @description What the audit trail calls it. */
            id: string;
            /** @description The connection's name in the orchestrator's file. */
            name: string;
            /** @description Callyard can get a new access token by itself. */
            refreshable?: boolean;
            /** @enum {string} */
            status: "active" | "lapsed" | "revoked";
            tenant?: string;
            user: string;
        };
        ConnectionChanged: {
            /** @description Absent if it was the user, or the provider. */
            by?: string;
            connection: string;
            id: string;
            status: string;
            /** @description consent, api, provider or erasure. */
            via: string;
        };
        ConnectionKey: {
            /** @description Derived from the key, which it does not give away. */
            id: string;
            /**
             * Format: int64
             * @description Its place in connection_keys, from 1. Absent if the replica that answers lacks it.
             */
            position?: number;
            /**
             * Format: int64
             * @description How many stored values need it. At 0, any key but the first may go.
             */
            uses: number;
        };
        ConnectionLink: {
            /** Format: date-time */
            expires_at: string;
            link: string;
        };
        Consent: {
            /** @description The parameter code, with which the browser has come to the return_url. */
            code: string;
            /** @description That user's. The default is the caller's. */
            tenant?: string | null;
            /** @description Who is signed in to the backend in that browser. */
            user: string;
        };
        Correction: {
            error: components["schemas"]["Error"];
        };
        CreatedKey: {
            /** @description Names or globs. Once this or tools is given, whatever is in neither is refused. */
            agents?: string[];
            /** Format: date-time */
            created_at?: string;
            created_by?: string;
            /** Format: date-time */
            expires_at?: string;
            /** @description A key of the orchestrator's file has none. */
            id?: string;
            name: string;
            /** Format: date-time */
            revoked_at?: string;
            revoked_by?: string;
            roles: string[];
            /** @description It is stored nowhere, so this is the only time that it is shown. */
            secret: string;
            /** @enum {string} */
            status: "active" | "expired" | "revoked";
            tenant?: string;
            /** @description Those that it may call with no model. */
            tools?: string[];
        };
        Decided: {
            /** @description Why it was skipped. */
            error?: components["schemas"]["Error"];
            request: string;
            /** @description The request's status after the vote. It is open while more votes are needed. */
            status?: string;
        };
        Decision: {
            answer?: string | null;
            /** @description With approve: the arguments to run instead. */
            arguments?: Record<string, unknown> | null;
            /** @description The model reads the comment of reject and failed. */
            comment?: string | null;
            /**
             * @description It may be left out beside an answer.
             * @enum {string|null}
             */
            decision?: "approve" | "reject" | "answer" | "close" | "succeeded" | "failed" | "retry" | null;
            /** @description The call's result, with succeeded. */
            result?: unknown;
        };
        DecisionMade: {
            answer?: string;
            by: string;
            comment?: string;
            decision: string;
            kind?: string;
            request: string;
            tool?: string;
            /** @description It is slack for a vote that was made there. */
            via?: string;
        };
        Decisions: {
            comment?: string | null;
            /** @enum {string} */
            decision: "approve" | "reject";
            requests: string[];
        };
        Definition: {
            by?: string;
            content?: unknown;
            /** @description The hunks of a unified diff. In the answer to a change of content, it is of the object as YAML. In a list of versions, it is of the source against that of the revision before. */
            difference?: string;
            /** @description The author's text was not kept, so the source is written from the content. */
            generated?: boolean;
            /** @enum {string} */
            kind: "agent" | "policy" | "playbook" | "total" | "trigger";
            name: string;
            /** @enum {string} */
            owner: "file" | "apply";
            /**
             * Format: int64
             * @description In the answer to a change, and in a list of versions: the version that was in force.
             */
            previous?: number;
            /** @description An earlier version was put in force again. */
            restored?: boolean;
            /**
             * Format: int64
             * @description Counts the object's changes from 1, restores, removals and changes of text included.
             */
            revision?: number;
            /** @description In a list of versions: a file for apply with this object alone, as its author wrote it. No variable is filled in, and a trigger's secret is a reference. */
            source?: string;
            /** @description Only comments or layout have changed, so the version is the same. */
            text_only?: boolean;
            /** Format: date-time */
            time: string;
            unchanged?: boolean;
            /**
             * Format: int64
             * @description 0 is a removal.
             */
            version: number;
        };
        DefinitionChanged: {
            by?: string;
            /** @description The hunks of a unified diff of the object as YAML. */
            difference: string;
            /**
             * @description A tool is here only when it is retired.
             * @enum {string}
             */
            kind: "agent" | "policy" | "playbook" | "total" | "trigger" | "tool";
            name: string;
            /**
             * @description file is a start of the orchestrator.
             * @enum {string}
             */
            owner: "file" | "apply";
            /**
             * Format: int64
             * @description The version that was in force. It is the same if only comments or layout have changed.
             */
            previous?: number;
            /** @description The name of the file, or the version that was restored. */
            source?: string;
            /**
             * Format: int64
             * @description 0 is a removal.
             */
            version: number;
        };
        Edit: {
            by: string;
            changes: components["schemas"]["ArgumentChange"][];
            /** @description The request on which it was made. */
            request: string;
            /** Format: date-time */
            time: string;
        };
        Erasure: {
            /**
             * Format: int64
             * @description How many of the user's connections were removed.
             */
            connections?: number;
            /** @description Another program is reading the SQLite file, or the bucket of the files does not answer, so erased bytes are still stored. They go as soon as they can. Erase again to check. */
            pending?: boolean;
            /** Format: int64 */
            tasks: number;
        };
        Error: {
            code: string;
            message: string;
        };
        Escalation: {
            /** Format: date-time */
            at: string;
            /** @description The request has been escalated. */
            reached?: boolean;
            /** @description Whoever has this role may then decide as if they had the request's own. */
            role: string;
        };
        EvalComparison: {
            baseline: components["schemas"]["EvalRun"];
            /** @description Each model of the run, beside the baseline's of the same name, or else its first. */
            models: components["schemas"]["EvalDifference"][];
            run: components["schemas"]["EvalRun"];
        };
        EvalDifference: {
            before: components["schemas"]["EvalFigures"];
            /** @description In the run's order, and then the removed cases. */
            changed: components["schemas"]["CaseChange"][];
            now: components["schemas"]["EvalFigures"];
            /** @description Only if one of the two is bare: all cases, and then those of each file if there are several. */
            paired?: components["schemas"]["EvalPairs"][];
            /**
             * Format: int64
             * @description How many cases pass as often as before.
             */
            unchanged: number;
        };
        EvalFigures: {
            /** @description The model was asked without Callyard's help. */
            bare?: boolean;
            /** Format: int64 */
            cases: number;
            /** Format: int64 */
            errors: number;
            /** Format: int64 */
            median_latency_ms: number;
            /** @description It is empty if the agents kept their own. */
            model: string;
            /** Format: int64 */
            p95_latency_ms: number;
            passed: components["schemas"]["EvalRate"];
            usage: components["schemas"]["Usage"];
        };
        EvalPairs: {
            bare: components["schemas"]["EvalSide"];
            /** Format: double */
            both: number | LosslessNumber;
            callyard: components["schemas"]["EvalSide"];
            /**
             * Format: int64
             * @description Those with a verdict on both sides. All else but unpaired is about these.
             */
            cases: number;
            /**
             * Format: double
             * @description The share that passes through Callyard less the share that passes bare, in percentage points.
             */
            difference: number | LosslessNumber;
            /** @description It is empty for all cases together. */
            file?: string;
            /** @description Newcombe's 95% interval for that difference of paired proportions, in points. */
            interval: number | LosslessNumber[];
            /** Format: double */
            neither: number | LosslessNumber;
            /** Format: double */
            only_bare: number | LosslessNumber;
            /** Format: double */
            only_callyard: number | LosslessNumber;
            /**
             * Format: int64
             * @description The cases that one side lacks, or for which it has only errors.
             */
            unpaired: number;
        };
        EvalRate: {
            /** Format: int64 */
            of: number;
            /** Format: int64 */
            yes: number;
        };
        EvalRun: {
            /** Format: date-time */
            created_at: string;
            id: string;
            /** @description The rules have judged each call, and stopped none. */
            ignore_policy?: boolean;
            /** @description The model that has ruled on statements about the conversations. */
            judge_model?: string;
            label?: string;
            models: components["schemas"]["EvalFigures"][];
            /** @description Who has stored it. */
            owner: string;
            /** @description Only when one run is fetched. A trial whose task is gone has lost what it quoted, and has erased: true. */
            report?: unknown;
            /** @description A model has played the user, in some cases or all. */
            simulated_user?: boolean;
            suite: string;
            tenant?: string;
            /**
             * Format: int64
             * @description How many cases have such statements that were not scored, for want of that model.
             */
            unjudged_cases?: number;
            /** @description That model, unless it was the default. */
            user_model?: string;
        };
        EvalSide: {
            /** Format: double */
            input_tokens: number | LosslessNumber;
            model: string;
            /** Format: double */
            output_tokens: number | LosslessNumber;
            /** Format: double */
            requests: number | LosslessNumber;
        };
        Evaluation: {
            /** @description Ask the model once, with the agent's own instructions, the input and the tools alone. Its reply is recorded as it is and completes the task, and no call runs. */
            bare?: boolean | null;
            /** @description They replace the agent's. The empty text leaves Callyard's own out. */
            base_instructions?: string | null;
            /** @description The rules judge each call, but stop none and ask nobody. No tool really runs outside the sandbox then. */
            ignore_policy?: boolean | null;
            /** @description The task's agent is not looked up. It has these instructions and tools, and no others. */
            inline_agent?: boolean | null;
            /** @description They replace the agent's. */
            instructions?: string | null;
            /**
             * Format: int64
             * @description It replaces the agent's.
             */
            max_rounds?: number | null;
            /** @description It replaces the agent's model and its fallbacks. */
            model?: string | null;
            /** @description An attempt takes the first one that fits and is unused, or else the last that fits. */
            results?: components["schemas"]["CannedResult"][] | null;
            /** @description Globs of the tools that really run when no result fits. A call that needs approval or confirmation never does. */
            run?: string[] | null;
            /** @description Any name. The tools under sandbox in the orchestrator's file then really run when no result fits, on the copy of their data that the submitter has by this name. */
            sandbox?: string | null;
            /** @description Complete the task at the first reply whose calls are all valid. */
            stop_at_calls?: boolean | null;
            /** @description They stand beside the registered tools, hide those of the same name, and never run. */
            tools?: components["schemas"]["InlineTool"][] | null;
            /** @description The number at which each total starts, for any key. The default is 0: an evaluation reads no real total. */
            totals?: {
                [key: string]: unknown;
            } | null;
        } | null;
        Event: {
            call?: string;
            parent?: string;
            /**
             * Format: int64
             * @description Absent from text.delta.
             */
            seq?: number;
            /** Format: date-time */
            time: string;
        } & ({
            data: components["schemas"]["Message"];
            /** @enum {string} */
            type: "message";
        } | {
            data: components["schemas"]["History"];
            /** @enum {string} */
            type: "history";
        } | {
            data: components["schemas"]["ModelRequest"];
            /** @enum {string} */
            type: "model.request";
        } | {
            data: components["schemas"]["ModelReply"];
            /** @enum {string} */
            type: "model.reply";
        } | {
            data: components["schemas"]["ModelError"];
            /** @enum {string} */
            type: "model.error";
        } | {
            data: components["schemas"]["Correction"];
            /** @enum {string} */
            type: "correction";
        } | {
            data: components["schemas"]["TextDelta"];
            /** @enum {string} */
            type: "text.delta";
        } | {
            data: components["schemas"]["TextWithdrawn"];
            /** @enum {string} */
            type: "text.withdrawn";
        } | {
            data: components["schemas"]["Answer"];
            /** @enum {string} */
            type: "answer";
        } | {
            data: components["schemas"]["Summary"];
            /** @enum {string} */
            type: "summary";
        } | {
            data: components["schemas"]["CallProposed"];
            /** @enum {string} */
            type: "call.proposed";
        } | {
            data: components["schemas"]["CallPreviewed"];
            /** @enum {string} */
            type: "call.previewed";
        } | {
            data: components["schemas"]["CallEdited"];
            /** @enum {string} */
            type: "call.edited";
        } | {
            data: components["schemas"]["CallQueued"];
            /** @enum {string} */
            type: "call.queued";
        } | {
            data: components["schemas"]["AttemptStarted"];
            /** @enum {string} */
            type: "attempt.started";
        } | {
            data: components["schemas"]["AttemptEnded"];
            /** @enum {string} */
            type: "attempt.ended";
        } | {
            data: components["schemas"]["CallResult"];
            /** @enum {string} */
            type: "call.result";
        } | {
            data: components["schemas"]["CallSettled"];
            /** @enum {string} */
            type: "call.settled";
        } | {
            data: components["schemas"]["CallJudged"];
            /** @enum {string} */
            type: "call.judged";
        } | {
            data: components["schemas"]["CallHeld"];
            /** @enum {string} */
            type: "call.held";
        } | {
            data: components["schemas"]["CallVerified"];
            /** @enum {string} */
            type: "call.verified";
        } | {
            data: components["schemas"]["CallAccepted"];
            /** @enum {string} */
            type: "call.accepted";
        } | {
            data: components["schemas"]["CallProgress"];
            /** @enum {string} */
            type: "call.progress";
        } | {
            data: components["schemas"]["CallReported"];
            /** @enum {string} */
            type: "call.reported";
        } | {
            data: components["schemas"]["RequestOpened"];
            /** @enum {string} */
            type: "request.opened";
        } | {
            data: components["schemas"]["DecisionMade"];
            /** @enum {string} */
            type: "decision";
        } | {
            data: components["schemas"]["RequestClosed"];
            /** @enum {string} */
            type: "request.closed";
        } | {
            data: components["schemas"]["DefinitionChanged"];
            /** @enum {string} */
            type: "definition.changed";
        } | {
            data: components["schemas"]["PauseStarted"];
            /** @enum {string} */
            type: "pause.started";
        } | {
            data: components["schemas"]["PauseEnded"];
            /** @enum {string} */
            type: "pause.ended";
        } | {
            data: components["schemas"]["KeyChanged"];
            /** @enum {string} */
            type: "key.changed";
        } | {
            data: components["schemas"]["RequestEscalated"];
            /** @enum {string} */
            type: "request.escalated";
        } | {
            data: components["schemas"]["RequestExpiring"];
            /** @enum {string} */
            type: "request.expiring";
        } | {
            data: components["schemas"]["ConnectionChanged"];
            /** @enum {string} */
            type: "connection.changed";
        } | {
            data: components["schemas"]["TaskCompleted"];
            /** @enum {string} */
            type: "task.completed";
        } | {
            data: components["schemas"]["TaskFailed"];
            /** @enum {string} */
            type: "task.failed";
        } | {
            data: components["schemas"]["TaskCancelled"];
            /** @enum {string} */
            type: "task.cancelled";
        } | {
            data: components["schemas"]["TaskErased"];
            /** @enum {string} */
            type: "task.erased";
        } | {
            data: components["schemas"]["UndoStarted"];
            /** @enum {string} */
            type: "undo.started";
        } | {
            data: components["schemas"]["TriggerFired"];
            /** @enum {string} */
            type: "trigger.fired";
        });
        ExportedFile: {
            content_type: string;
            /** @description The bytes. Past the first 64 MiB of a task they are left out, and are to be fetched by the id. */
            data?: string;
            id: string;
            name?: string;
            sha256: string;
            /** Format: int64 */
            size: number;
        };
        ExportedTask: {
            events: components["schemas"]["Event"][];
            files?: components["schemas"]["ExportedFile"][];
            requests: components["schemas"]["Request"][];
            /** @description By call, the results of which the events hold only excerpts. */
            results?: {
                [key: string]: unknown;
            };
            task: components["schemas"]["Task"];
        };
        FactChange: {
            fact: string;
            is: unknown;
            member: string;
            was: unknown;
        };
        File: {
            content_type: string;
            id: string;
            name?: string;
            sha256: string;
            /** Format: int64 */
            size: number;
        };
        Fire: {
            /** @description For a webhook trigger: as if its sender had signed this. */
            body?: unknown;
            /** @description Start the task as a dry run, in no thread. */
            dry_run?: boolean | null;
            headers?: {
                [key: string]: string;
            } | null;
        };
        Fired: {
            challenge?: string;
            /** @enum {string} */
            outcome: "started" | "continued" | "repeated" | "ignored" | "finished" | "kept";
            task?: string;
        };
        History: {
            /** @description Each file of a user's message is an event of its own, with no text, after that message. */
            file?: components["schemas"]["File"];
            /**
             * @description The text of system follows the agent's instructions.
             * @enum {string}
             */
            role: "system" | "user" | "assistant" | "";
            text: string;
            /** @description It may hold a stranger's words: it is the result of a client's tool, or the assistant's words after an untrusted result. */
            untrusted?: boolean;
        };
        InlineTool: {
            description?: string | null;
            /** @enum {string|null} */
            effect?: "read" | "idempotent" | "write" | null;
            name: string;
            parameters?: Record<string, unknown> | null;
        };
        Judgement: {
            /** @enum {string} */
            action: "allow" | "require_approval" | "deny";
            /**
             * Format: int64
             * @description The version of the policies.
             */
            policy_version?: number;
            /** @description The rule's reason. */
            reason?: string;
            /**
             * @description The rule that has decided. It is absent if none has matched.
             * @example policies[2]
             */
            rule?: string;
            /** @description Each total as a number, with the call included. */
            totals?: {
                [key: string]: unknown;
            };
        };
        Key: {
            /** @description Names or globs. Once this or tools is given, whatever is in neither is refused. */
            agents?: string[];
            /** Format: date-time */
            created_at?: string;
            created_by?: string;
            /** Format: date-time */
            expires_at?: string;
            /** @description A key of the orchestrator's file has none. */
            id?: string;
            name: string;
            /** Format: date-time */
            revoked_at?: string;
            revoked_by?: string;
            roles: string[];
            /** @enum {string} */
            status: "active" | "expired" | "revoked";
            tenant?: string;
            /** @description Those that it may call with no model. */
            tools?: string[];
        };
        KeyChanged: {
            /** @description Names or globs. Once this or tools is given, whatever is in neither is refused. */
            agents?: string[];
            by: string;
            /** @enum {string} */
            change: "created" | "expiry" | "revoked";
            /** Format: date-time */
            expires_at?: string;
            /** @description Its id. */
            key: string;
            name: string;
            roles: string[];
            tenant?: string;
            /** @description Those that it may call with no model. */
            tools?: string[];
        };
        KeyExpiry: {
            /**
             * Format: date-time
             * @description Left out, the key does not expire.
             */
            expires_at?: string | null;
        };
        ListAgent: {
            items: components["schemas"]["Agent"][];
            next?: string;
        };
        ListAuditEntry: {
            items: components["schemas"]["AuditEntry"][];
            next?: string;
        };
        ListCancelledTask: {
            items: components["schemas"]["CancelledTask"][];
            next?: string;
        };
        ListChain: {
            items: components["schemas"]["Chain"][];
            next?: string;
        };
        ListCheckpoint: {
            items: components["schemas"]["Checkpoint"][];
            next?: string;
        };
        ListConnection: {
            items: components["schemas"]["Connection"][];
            next?: string;
        };
        ListConnectionKey: {
            items: components["schemas"]["ConnectionKey"][];
            next?: string;
        };
        ListDecided: {
            items: components["schemas"]["Decided"][];
            next?: string;
        };
        ListDefinition: {
            items: components["schemas"]["Definition"][];
            next?: string;
        };
        ListEvalRun: {
            items: components["schemas"]["EvalRun"][];
            next?: string;
        };
        ListEvent: {
            items: components["schemas"]["Event"][];
            next?: string;
        };
        ListExportedTask: {
            /** @description On the first page: the user's connections, without their tokens. */
            connections?: components["schemas"]["Connection"][];
            items: components["schemas"]["ExportedTask"][];
            next?: string;
            /** @description On the first page: what is kept of the tokens for the user's browsers. */
            user_tokens?: components["schemas"]["MintedToken"][];
        };
        ListKey: {
            items: components["schemas"]["Key"][];
            next?: string;
        };
        ListLock: {
            items: components["schemas"]["Lock"][];
            next?: string;
        };
        ListMintedToken: {
            items: components["schemas"]["MintedToken"][];
            next?: string;
        };
        ListPause: {
            items: components["schemas"]["Pause"][];
            next?: string;
        };
        ListRecordedCall: {
            items: components["schemas"]["RecordedCall"][];
            next?: string;
        };
        ListReminder: {
            items: components["schemas"]["Reminder"][];
            next?: string;
        };
        ListRequest: {
            items: components["schemas"]["Request"][];
            next?: string;
        };
        ListSignedKey: {
            items: components["schemas"]["SignedKey"][];
            next?: string;
        };
        ListSignedTask: {
            items: components["schemas"]["SignedTask"][];
            next?: string;
        };
        ListTask: {
            items: components["schemas"]["Task"][];
            next?: string;
            /**
             * Format: date-time
             * @description Set if a search has stopped before the page was full: it has looked at the tasks that were started since then.
             */
            searched_to?: string;
        };
        ListTool: {
            items: components["schemas"]["Tool"][];
            next?: string;
        };
        ListToolFailure: {
            items: components["schemas"]["ToolFailure"][];
            next?: string;
        };
        ListToolVersion: {
            items: components["schemas"]["ToolVersion"][];
            next?: string;
        };
        ListToolWorker: {
            items: components["schemas"]["ToolWorker"][];
            next?: string;
        };
        ListTotal: {
            items: components["schemas"]["Total"][];
            next?: string;
        };
        ListTrigger: {
            items: components["schemas"]["Trigger"][];
            next?: string;
        };
        ListUsageTotal: {
            items: components["schemas"]["UsageTotal"][];
            next?: string;
        };
        ListWarning: {
            items: components["schemas"]["Warning"][];
            next?: string;
        };
        Lock: {
            holder: components["schemas"]["LockPlace"];
            /** @description The first ten of those, in their order. */
            next: components["schemas"]["LockPlace"][];
            /** @description Each tenant has its own locks. */
            tenant?: string;
            value: string;
            /**
             * Format: int64
             * @description How many calls wait for it.
             */
            waiting: number;
        };
        LockPlace: {
            call: string;
            /**
             * Format: date-time
             * @description When a call that waits began to.
             */
            since?: string;
            task: string;
            tool: string;
        };
        Message: {
            by?: string;
            files?: components["schemas"]["File"][];
            text: string;
            /** @description "auto", "required", "none", {"type": "function", "function": {"name": …}}, or a list with one of those for each round. */
            tool_choice?: (("auto" | "required" | "none") | {
                function: {
                    name: string;
                };
                /** @constant */
                type: "function";
            } | {
                name: string;
                /** @constant */
                type: "function";
            }) | (("auto" | "required" | "none") | {
                function: {
                    name: string;
                };
                /** @constant */
                type: "function";
            } | {
                name: string;
                /** @constant */
                type: "function";
            })[] | null;
        };
        MintedToken: {
            agent: string;
            /** Format: date-time */
            expires_at: string;
            id: string;
            /** Format: date-time */
            minted_at: string;
            minted_by: string;
            /** Format: date-time */
            revoked_at?: string;
            revoked_by?: string;
            /**
             * @description An active token works only for as long as the credential that has minted it.
             * @enum {string}
             */
            status: "active" | "expired" | "revoked";
            tenant?: string;
            user: string;
        };
        ModelCall: {
            arguments: string;
            /** @description The id that Callyard minted. */
            id: string;
            /** @description The provider's own fields, such as a thought signature. */
            opaque?: unknown;
            provider_id?: string;
            tool: string;
        };
        ModelError: {
            error: components["schemas"]["Error"];
            /** Format: date-time */
            retry_at?: string;
            /** Format: int64 */
            round: number;
            /** @description What a reply has used that was of no use, such as a refusal. */
            usage?: components["schemas"]["Usage"];
        };
        ModelReply: {
            calls?: components["schemas"]["ModelCall"][];
            /** @description Set if check_calls has asked the model again. */
            check?: components["schemas"]["ReplyCheck"];
            finish_reason?: string;
            /** @description The provider's own fields, such as reasoning. */
            opaque?: unknown;
            origin?: string;
            /** Format: int64 */
            round?: number;
            text?: string;
            /**
             * Format: int64
             * @description The last event that the model had seen.
             */
            through?: number;
            usage?: components["schemas"]["Usage"];
        };
        ModelRequest: {
            /** Format: int64 */
            agent_version: number;
            /** @description The version of each agent on offer. */
            agents?: {
                [key: string]: number;
            };
            /** @description It is that of a bare evaluation, so Callyard adds nothing to the prompt and mends nothing in the reply. */
            bare?: boolean;
            /** @description The version of each of the client's own tools on offer. */
            client_tools?: {
                [key: string]: number;
            };
            /**
             * Format: int64
             * @description The first event that the prompt covers, once earlier ones have been left out.
             */
            from?: number;
            /** @description The version of each of an evaluation's own tools on offer. */
            inline_tools?: {
                [key: string]: number;
            };
            /** @description The messages that stay when the transcript is shortened. */
            keep?: number[];
            /**
             * Format: int64
             * @description The bytes of transcript that are sent, once the model has refused more.
             */
            limit?: number;
            model: components["schemas"]["ModelSettings"];
            /** @description What the model is told of the date. */
            now?: string;
            /** @description The version of each playbook on offer. */
            playbooks?: {
                [key: string]: number;
            };
            /** Format: int64 */
            round: number;
            /** @description Set if a playbook asks the model, or an agent has been called by another. agent_version is then that of this step. */
            step?: string;
            /**
             * Format: int64
             * @description The last event that the prompt covers.
             */
            through: number;
            /** @description "auto", "required", "none", {"type": "function", "function": {"name": …}}, or a list with one of those for each round. */
            tool_choice?: (("auto" | "required" | "none") | {
                function: {
                    name: string;
                };
                /** @constant */
                type: "function";
            } | {
                name: string;
                /** @constant */
                type: "function";
            }) | (("auto" | "required" | "none") | {
                function: {
                    name: string;
                };
                /** @constant */
                type: "function";
            } | {
                name: string;
                /** @constant */
                type: "function";
            })[] | null;
            /** @description The version of each tool on offer. */
            tools: {
                [key: string]: number;
            } | null;
        };
        ModelSettings: {
            api?: string;
            check_calls?: boolean;
            /** Format: int64 */
            context_window?: number;
            extra?: {
                [key: string]: unknown;
            };
            /** @description The kinds of file that the model takes: image, pdf. */
            inputs?: string[];
            /** Format: int64 */
            max_tokens?: number;
            model: string;
            /** @description The model's name in the configuration. */
            name: string;
            /** @description Identifies the endpoint and the model. Opaque fields go back to their origin only. */
            origin?: string;
            price?: components["schemas"]["Price"];
            provider: string;
            /**
             * Format: int64
             * @description Which revision of Callyard's rules for providers wrote the request, and so rebuilds it.
             */
            revision?: number;
            stream?: boolean;
            strict?: boolean;
            /** Format: double */
            temperature?: number | LosslessNumber;
        };
        NewCall: {
            arguments?: Record<string, unknown> | null;
            /** @description An object of facts that the backend vouches for. It never changes. */
            context?: Record<string, unknown> | null;
            /** @description Report the calls that are not read, and run none of them. It holds for later messages too. */
            dry_run?: boolean | null;
            /** @description It makes the task an evaluation, whose call runs in the submitter's sandbox of this name. */
            sandbox?: string | null;
            /** @description The default is the caller's. Only a caller who has none may name another. */
            tenant?: string | null;
            /**
             * @description The user's, for dates and reminders. The default is UTC.
             * @example Europe/Berlin
             */
            time_zone?: string | null;
            tool: string;
            /** @description The end user. */
            user?: string | null;
        };
        NewEvalRun: {
            /** @description What sets this run apart, such as a commit. */
            label?: string | null;
            /** @description What callyard eval saves as JSON. Members that Callyard does not know are kept. */
            report: unknown;
        };
        NewKey: {
            /** @description Names or globs. Once this or tools is given, whatever is in neither is refused. */
            agents?: string[] | null;
            /** Format: date-time */
            expires_at?: string | null;
            name: string;
            roles: string[];
            tenant?: string | null;
            /** @description Those that it may call with no model. */
            tools?: string[] | null;
        };
        NewMessage: {
            /** @description The ids of uploaded files. */
            files?: string[] | null;
            /** @description It may be left out if there are files. */
            input?: string | null;
            /** @description "auto", "required", "none", {"type": "function", "function": {"name": …}}, or a list with one of those for each round. */
            tool_choice?: (("auto" | "required" | "none") | {
                function: {
                    name: string;
                };
                /** @constant */
                type: "function";
            } | {
                name: string;
                /** @constant */
                type: "function";
            }) | (("auto" | "required" | "none") | {
                function: {
                    name: string;
                };
                /** @constant */
                type: "function";
            } | {
                name: string;
                /** @constant */
                type: "function";
            })[] | null;
        };
        NewPause: {
            /** @description Names and globs. A call with no model has no agent. */
            agents?: string[] | null;
            reason: string;
            /** @description Only this tenant's calls. The default is the caller's. With none, every tenant's are held. */
            tenant?: string | null;
            /** @description Names and globs. */
            tools?: string[] | null;
        };
        NewTask: {
            agent: string;
            /** @description An object of facts that the backend vouches for. It never changes. */
            context?: Record<string, unknown> | null;
            /** @description Report the calls that are not read, and run none of them. It holds for later messages too. */
            dry_run?: boolean | null;
            evaluation?: components["schemas"]["Evaluation"];
            /** @description The ids of uploaded files. */
            files?: string[] | null;
            /** @description It may be left out if there are files. */
            input?: string | null;
            /** @description The default is the caller's. Only a caller who has none may name another. */
            tenant?: string | null;
            /**
             * @description The user's, for dates and reminders. The default is UTC.
             * @example Europe/Berlin
             */
            time_zone?: string | null;
            /** @description "auto", "required", "none", {"type": "function", "function": {"name": …}}, or a list with one of those for each round. */
            tool_choice?: (("auto" | "required" | "none") | {
                function: {
                    name: string;
                };
                /** @constant */
                type: "function";
            } | {
                name: string;
                /** @constant */
                type: "function";
            }) | (("auto" | "required" | "none") | {
                function: {
                    name: string;
                };
                /** @constant */
                type: "function";
            } | {
                name: string;
                /** @constant */
                type: "function";
            })[] | null;
            /** @description The end user. */
            user?: string | null;
        };
        NewTrial: {
            /** @description One playbook, as YAML or JSON. */
            content: string;
            given?: components["schemas"]["TrialData"];
            /** @description The file's name, for the messages about it. */
            name?: string | null;
            /** @description The values for ${NAME}. */
            variables?: {
                [key: string]: string;
            } | null;
        };
        NewUndo: {
            /** @description Judge the undo calls and report them, but run none that could change something. */
            dry_run?: boolean | null;
        };
        NewUserToken: {
            agent: string;
            /** @description That of the tasks which the token starts. It reaches only tasks with the same. */
            context?: Record<string, unknown> | null;
            /**
             * Format: int64
             * @description For how many seconds it works. The default is 900.
             */
            expires_in?: number | null;
            /** @description The default is the caller's. Only a caller who has none may name another. */
            tenant?: string | null;
            /** @description The end user. */
            user: string;
        };
        Overview: {
            /** @description Those with any activity, by name. */
            agents: components["schemas"]["AgentSeries"][];
            all: components["schemas"]["Series"];
            /**
             * Format: date-time
             * @description Set if the installation began to count within the period. What happened before is in no number.
             */
            counted_since?: string;
            /**
             * Format: date-time
             * @description Set if what has happened since then is not yet in the numbers, as under heavy load.
             */
            counted_until?: string;
            /** @description Over 10,000 tasks wait, and waiting_now counts only among the newest of them. */
            more_waiting?: boolean;
            /** @enum {string} */
            period: "day" | "week" | "month";
            /** @description When each step begins: 24 hours, or 7 or 30 days of UTC. The last is under way. */
            steps: string[];
        };
        Pause: {
            /** @description Names and globs. A call with no model has no agent. */
            agents?: string[];
            by: string;
            /** Format: date-time */
            created_at: string;
            id: string;
            /** @description Someone with no tenant has paused this tenant, which cannot end the pause itself. */
            imposed?: boolean;
            reason: string;
            /** @description Only this tenant's calls. The default is the caller's. With none, every tenant's are held. */
            tenant?: string;
            /** @description Names and globs. */
            tools?: string[];
        };
        PauseEnded: {
            agents?: string[];
            by: string;
            pause: string;
            reason?: string;
            tools?: string[];
        };
        PauseStarted: {
            agents?: string[];
            by: string;
            pause: string;
            reason?: string;
            tools?: string[];
        };
        Paused: {
            /** @description Names and globs. A call with no model has no agent. */
            agents?: string[];
            by: string;
            /** Format: date-time */
            created_at: string;
            id: string;
            /** @description Someone with no tenant has paused this tenant, which cannot end the pause itself. */
            imposed?: boolean;
            reason: string;
            /** @description Only this tenant's calls. The default is the caller's. With none, every tenant's are held. */
            tenant?: string;
            /** @description Names and globs. */
            tools?: string[];
            /** @description The names that match no tool or agent. The pause holds all the same. */
            warnings?: string[];
        };
        Poll: {
            /** @description Templates over response, args and call. */
            args?: unknown;
            call: string;
            /** Format: int64 */
            every_ms?: number;
            /** @description CEL over result and args. */
            failed?: string;
            /** @description CEL over result and args. */
            succeeded: string;
        };
        Price: {
            /**
             * Format: double
             * @description The default is input.
             */
            cache_write?: number | LosslessNumber;
            /**
             * Format: double
             * @description The default is input.
             */
            cached_input?: number | LosslessNumber;
            /** Format: double */
            input: number | LosslessNumber;
            /** Format: double */
            output: number | LosslessNumber;
        };
        Problem: {
            code: string;
            detail: string;
            /** Format: int64 */
            status: number;
            title: string;
        };
        RanCall: {
            call: string;
            /** @enum {string} */
            outcome: "succeeded" | "failed" | "unknown";
            tool: string;
        };
        RecordedCall: {
            agent?: string;
            /** @description As they were proposed. */
            arguments: unknown;
            /** @description The user had to confirm it. */
            confirm?: boolean;
            context?: unknown;
            /** @description The texts among the arguments that the tool's schema also takes as numbers. */
            decimals?: string[];
            /** @description How its approval has ended: edited if anyone changed the arguments, and otherwise as its last request. */
            decision?: string;
            /** @description What a person has made of them. */
            edited_arguments?: unknown;
            /** @enum {string} */
            effect: "read" | "idempotent" | "write";
            facts?: {
                [key: string]: components["schemas"]["RecordedFact"];
            };
            id: string;
            /** @description The last one on the proposed arguments. It is absent if the call has not come that far. */
            judgement?: components["schemas"]["Judgement"];
            /**
             * Format: date-time
             * @description When it ended, if it has had no effect.
             */
            no_effect_at?: string;
            /** @description Neither the task's submitter nor its user may decide. */
            not_submitter?: boolean;
            /** @description Where the proposed arguments came from, if a rule asked at the time or the query does. */
            origins?: components["schemas"]["ArgumentOrigin"][];
            /** @description The tool is a playbook. */
            playbook?: boolean;
            /** Format: date-time */
            proposed_at: string;
            /**
             * Format: int64
             * @description How many different people must approve, or order a retry.
             */
            quorum?: number;
            /** @description An attempt has started. */
            ran?: boolean;
            /** @description It may have repeated an effect, so it needed approval whatever the rules said. */
            repeats?: boolean;
            /** @description The role that an approver must also have. */
            role?: string;
            submitter: string;
            task: string;
            tenant?: string;
            tool: string;
            /** @description The task had read the result of an untrusted tool. */
            untrusted?: boolean;
            user?: string;
        };
        RecordedFact: {
            /** @description They are absent if the call was edited afterwards. */
            arguments?: unknown;
            result: unknown;
            tool: string;
        };
        Reminder: {
            /** Format: date-time */
            at: string;
            id: string;
            text: string;
        };
        ReplyCheck: {
            /** @description The reply differs from the first calls. */
            changed?: boolean;
            /** @description The calls as the model first wrote them. */
            first: components["schemas"]["ModelCall"][];
            requests: components["schemas"]["CheckRequest"][];
        };
        Request: {
            /** @description The agent on whose behalf the call is made. */
            agent?: string;
            arguments: unknown;
            call: string;
            /** @description What has changed since the votes on the request that this one replaces. */
            changes?: components["schemas"]["FactChange"][];
            /** @description Suggested answers. Any other is taken too. */
            choices?: string[];
            /** Format: date-time */
            closed_at?: string;
            /** @description The rule's when, for a caller who may decide approvals or read definitions. */
            condition?: string;
            /** @description For the kind connection: the one for which the user has no token. */
            connection?: string;
            /** Format: date-time */
            created_at: string;
            /** @description The only arguments that a decision may change. If it is absent, all may be. */
            editable?: string[];
            /** @description How people have changed the call's arguments, up to the edit that has closed this request, oldest first. */
            edits?: components["schemas"]["Edit"][];
            escalation?: components["schemas"]["Escalation"];
            /** Format: date-time */
            expires_at?: string;
            /** @description The results of the look-ups that the call was judged with. */
            facts?: {
                [key: string]: unknown;
            };
            /** @description The files that the arguments name. Whoever may read the request may read them. */
            files?: components["schemas"]["File"][];
            id: string;
            kind: string;
            /**
             * Format: int64
             * @description The seq of the task's latest message when the request opened.
             */
            last_message?: number;
            /** @description Where the user connects it. Absent if only a backend can store its tokens. */
            link?: string;
            /** @description The task's last three messages before the request opened, oldest first. */
            messages?: components["schemas"]["UserMessage"][];
            /** @description The call's next request, such as the one with the edited arguments. */
            next?: string;
            /** @description Neither the task's submitter nor its user may decide. */
            not_submitter?: boolean;
            /** @description Where each argument came from, if a rule for the tool has grounded or reads origin. */
            origins?: components["schemas"]["ArgumentOrigin"][];
            /** @description What has come of the call so far, once the request is closed. */
            outcome?: components["schemas"]["CallOutcome"];
            /** @description It is part of an evaluation, whose submitter decides it alone. */
            played?: boolean;
            /** Format: int64 */
            policy_version?: number;
            /**
             * Format: int64
             * @description How many different people must approve, or order a retry.
             */
            quorum?: number;
            /** @description Why a person is asked, if the rule says or if that is not the ordinary policy. */
            reason?: string;
            /** @description When one open request is fetched: each decision that the caller could not make now, and why. */
            refused?: {
                [key: string]: string;
            };
            /**
             * Format: date-time
             * @description When the reminder goes out. It is absent once it has.
             */
            remind_at?: string;
            /** @description The request whose arguments were edited into these, or whose votes have lapsed or no longer suffice. */
            replaces?: string;
            /** @description For an unknown outcome that follows a retry: the votes that ordered it. */
            retried?: components["schemas"]["Vote"][];
            /** @description The role that an approver must also have. */
            role?: string;
            /**
             * @description The rule that has judged the call, if one has matched.
             * @example policies[2]
             */
            rule?: string;
            /** @description The channel that the rule names, in which the request also appears. */
            slack_channel?: string;
            /** @description When one request is fetched: why its message in Slack is missing or out of date. */
            slack_problem?: string;
            status: string;
            /** @description What the call would do, or the question. */
            summary: string;
            task: string;
            tenant?: string;
            tool: string;
            /** @description Set if the call's tool asks the question. It takes an answer that fits, or reject. */
            tool_question?: components["schemas"]["ToolQuestion"];
            /** @description Each total that the call was judged with, as a number that includes the call. */
            totals?: {
                [key: string]: unknown;
            };
            votes?: components["schemas"]["Vote"][];
        };
        RequestClosed: {
            request: string;
            status: string;
            tool?: string;
        };
        RequestEscalated: {
            request: string;
            role: string;
            tool?: string;
        };
        RequestExpiring: {
            /** Format: date-time */
            expires_at?: string;
            request: string;
            tool?: string;
        };
        RequestOpened: {
            choices?: string[];
            connection?: string;
            kind: string;
            /** @description Where the user connects an account. */
            link?: string;
            /** @description Neither the task's submitter nor its user may decide. */
            not_submitter?: boolean;
            /**
             * Format: int64
             * @description How many different people must approve, or order a retry.
             */
            quorum?: number;
            reason?: string;
            request: string;
            /** @description The role that an approver must also have. */
            role?: string;
            summary?: string;
            tool?: string;
            tool_question?: components["schemas"]["ToolQuestion"];
        };
        Restore: {
            /**
             * Format: int64
             * @description Refuse the change unless this is still the latest revision.
             */
            based_on?: number | null;
            /** @description Check, and store nothing. */
            dry_run?: boolean | null;
            version: number;
        };
        Retirement: {
            /**
             * Format: int64
             * @description How many tasks had a call to it that waited to start, and is now told that it was not run.
             */
            tasks: number;
            tool: string;
        };
        Revocation: {
            /** Format: date-time */
            connected_at: string;
            /**
             * Format: date-time
             * @description When the access token ends, if that is known.
             */
            expires_at?: string;
            /** @description Why the latest refresh has failed, if it has. */
            fault?: string;
            /** @description What the audit trail calls it. */
            id: string;
            /** @description The connection's name in the orchestrator's file. */
            name: string;
            /** @description Why it has not, if the connection has a revoke_url. */
            provider_fault?: string;
            /** @description Callyard can get a new access token by itself. */
            refreshable?: boolean;
            /** @description The provider has confirmed that they are void. */
            revoked_at_provider: boolean;
            /** @enum {string} */
            status: "active" | "lapsed" | "revoked";
            tenant?: string;
            user: string;
        };
        Series: {
            steps: components["schemas"]["Activity"][];
            total: components["schemas"]["Activity"];
            /**
             * Format: int64
             * @description The tasks whose status is waiting, whenever they began.
             */
            waiting_now: number;
        };
        Signed: {
            /** @description JSON, exactly as it was signed. */
            body: string;
            /** @description Ed25519 over the body, in base64. */
            signature: string;
        };
        SignedHead: {
            /** Format: int64 */
            checkpoint: number;
            erased?: boolean;
            /** Format: int64 */
            events: number;
            /** @description The hash that the task has now, at the event that was signed. */
            found?: string;
            /** @description The hash of the last event. */
            head: string;
            /**
             * Format: int64
             * @description In microseconds since 1970. Left out while anything is open.
             */
            idle_since?: number;
            /** @description A salted digest of the tenant, the agent and the kind of task. It outlasts erasure. */
            origin: string;
            /** @description A salted digest of the user, the submitter and the context. */
            people: string;
        };
        SignedKey: {
            /** @description The receipt of the orchestrator that created it. */
            creation?: components["schemas"]["Signed"];
            /** @description It covers the secret, the name, the roles, the tenant, the agents and the tools. */
            digest: string;
            id: string;
            name: string;
            /** @description By the audit trail it has been revoked or has expired. */
            revived?: boolean;
        };
        SignedTask: {
            /** @description Left out if the task is gone. */
            chain?: components["schemas"]["Chain"];
            /** @description The receipt of the orchestrator whose retention deleted it. */
            deletion?: components["schemas"]["Signed"];
            /** @description The receipt of the orchestrator that erased it. */
            erasure?: components["schemas"]["Signed"];
            /** @description Oldest first. */
            heads?: components["schemas"]["SignedHead"][];
            now?: components["schemas"]["TaskState"];
            task: string;
            /** Format: date-time */
            updated_at?: string;
        };
        Summary: {
            /** @description The latest files in what it covers, which the model can still pass to tools. */
            files?: components["schemas"]["File"][];
            /**
             * Format: int64
             * @description The first event that it does not cover.
             */
            from: number;
            /** @description The model's words. They are absent if it would write none. */
            text?: string;
            usage?: components["schemas"]["Usage"];
            /** @description The calls in what it covers that were no reads, and ran or may yet run. They come from the record, not from the model. */
            writes?: components["schemas"]["SummaryWrite"][];
        };
        SummaryWrite: {
            /** @description The start of what the model wrote. */
            arguments?: string;
            call?: string;
            /**
             * Format: int64
             * @description Set in place of the details.
             */
            count?: number;
            /** @enum {string} */
            outcome: "succeeded" | "failed" | "unknown";
            /** @description The start of what the model read. */
            result?: string;
            tool: string;
        };
        Task: {
            /** @description Absent for a call with no model. */
            agent?: string;
            /** @description The calls that really ran for the answer. */
            calls?: components["schemas"]["RanCall"][];
            context?: unknown;
            /** Format: date-time */
            created_at: string;
            dry_run?: boolean;
            erased?: boolean;
            /** @description Only in the answer to an erasure: it is pending, as in Erasure. */
            erasure_pending?: boolean;
            error?: components["schemas"]["Error"];
            evaluation?: boolean;
            /** @description The files of the result, for a call with no model. */
            files?: components["schemas"]["File"][];
            id: string;
            /**
             * Format: int64
             * @description The seq of the newest event.
             */
            last_event: number;
            /** @description The answer, or the result of a call with no model. Null until the task is completed. */
            output: unknown;
            /** @description What a dry run would have run for the latest message. */
            previewed?: components["schemas"]["CallPreviewed"][];
            /** @enum {string} */
            status: "running" | "waiting" | "completed" | "failed" | "cancelled";
            submitter: string;
            tenant?: string;
            time_zone?: string;
            /** @description The task that this one undoes. Its output is then an UndoReport. */
            undoes?: string;
            /** Format: date-time */
            updated_at: string;
            usage: components["schemas"]["Usage"];
            user?: string;
            waiting_for: components["schemas"]["Wait"][];
        };
        TaskCancelled: {
            by?: string;
        };
        TaskCompleted: Record<string, unknown>;
        TaskErased: {
            by: string;
        };
        TaskFailed: {
            error: components["schemas"]["Error"];
        };
        TaskState: {
            erased?: boolean;
            /** Format: int64 */
            events: number;
            /** @description The hash of the last event. */
            head: string;
            /** @description A salted digest of the tenant, the agent and the kind of task. It outlasts erasure. */
            origin: string;
            /** @description A salted digest of the user, the submitter and the context. */
            people: string;
        };
        TextDelta: {
            /**
             * Format: int64
             * @description The bytes of the reply's text that come before this. A new connection starts again at 0.
             */
            offset: number;
            /**
             * Format: int64
             * @description The seq of the model.request.
             */
            request: number;
            text: string;
        };
        TextWithdrawn: {
            /**
             * Format: int64
             * @description The seq of the model.request.
             */
            request: number;
        };
        Tokens: {
            /** @description It may be left out beside a refresh token. */
            access_token?: string | null;
            /**
             * Format: date-time
             * @description In place of expires_in. With neither, the token is used until it is refused.
             */
            expires_at?: string | null;
            /**
             * Format: int64
             * @description The seconds that the access token has left.
             */
            expires_in?: number | null;
            /** @description It must have been issued to the connection's client_id. */
            refresh_token?: string | null;
        };
        Tool: {
            /** Format: int64 */
            attempts?: number;
            /**
             * Format: int64
             * @description The wait before the second attempt. It doubles each time.
             */
            backoff_ms?: number;
            callback?: components["schemas"]["Callback"];
            /**
             * Format: double
             * @description Starts a second, across all workers.
             */
            calls_per_second?: number | LosslessNumber;
            /** @description It runs with the user's own token for this outside service. */
            connection?: string;
            description: string;
            /** @enum {string} */
            effect: "read" | "idempotent" | "write";
            /**
             * Format: int64
             * @description Calls at once, across all workers.
             */
            max_concurrent?: number;
            /** @description Its service declares that it may answer 202. */
            may_accept?: boolean;
            name: string;
            /** @description JSON Schema of the arguments. */
            parameters: unknown;
            /** @description Callyard runs it, so it has no workers. */
            playbook?: boolean;
            /**
             * Format: int64
             * @description How long an attempt may wait for a worker.
             */
            queue_timeout_ms?: number;
            /** Format: int64 */
            queued: number;
            /** Format: int64 */
            running: number;
            /** @description The arguments that are masked in logs, spans and webhooks. */
            sensitive?: string[];
            /** @description CEL over result and args: what a model reads in place of the result. */
            shorten?: string;
            summary?: string;
            /**
             * Format: int64
             * @description How long one attempt may run.
             */
            timeout_ms?: number;
            /** @description Its results may hold a stranger's words, as a web page does. */
            untrusted?: boolean;
            /** Format: int64 */
            version: number;
            /** Format: int64 */
            workers: number;
        };
        ToolDefinition: {
            /** Format: int64 */
            attempts?: number;
            /**
             * Format: int64
             * @description The wait before the second attempt. It doubles each time.
             */
            backoff_ms?: number;
            callback?: components["schemas"]["Callback"];
            /**
             * Format: double
             * @description Starts a second, across all workers.
             */
            calls_per_second?: number | LosslessNumber;
            /** @description It runs with the user's own token for this outside service. */
            connection?: string;
            description: string;
            /** @enum {string} */
            effect: "read" | "idempotent" | "write";
            /**
             * Format: int64
             * @description Calls at once, across all workers.
             */
            max_concurrent?: number;
            /** @description Its service declares that it may answer 202. */
            may_accept?: boolean;
            name: string;
            /** @description JSON Schema of the arguments. */
            parameters: unknown;
            /**
             * Format: int64
             * @description How long an attempt may wait for a worker.
             */
            queue_timeout_ms?: number;
            /** @description The arguments that are masked in logs, spans and webhooks. */
            sensitive?: string[];
            /** @description CEL over result and args: what a model reads in place of the result. */
            shorten?: string;
            summary?: string;
            /**
             * Format: int64
             * @description How long one attempt may run.
             */
            timeout_ms?: number;
            /** @description Its results may hold a stranger's words, as a web page does. */
            untrusted?: boolean;
        };
        ToolFailure: {
            /** Format: int64 */
            attempt: number;
            call: string;
            /** @description For operators. The model does not see it. */
            detail?: string;
            error?: components["schemas"]["Error"];
            /** @description The report came after the attempt had been given up. */
            late?: boolean;
            outcome: string;
            task: string;
            tenant?: string;
            /** Format: date-time */
            time: string;
            tool: string;
        };
        ToolQuestion: {
            /** @description The JSON Schema of the answer, a flat object. Without it, the answer is yes or no. */
            form?: unknown;
            /** @description A page that the tool asks the user to open. Show its host, and never fetch it. */
            url?: string;
        };
        ToolVersion: {
            /**
             * Format: date-time
             * @description When it was first registered.
             */
            created_at: string;
            /** @description As it was registered, without what policy adds. */
            definition: components["schemas"]["ToolDefinition"];
            /** @description From the version before: the hunks of a unified diff of the definition as YAML. */
            difference?: string;
            in_force?: boolean;
            /** Format: int64 */
            version: number;
            /**
             * Format: int64
             * @description How many serve it now.
             */
            workers: number;
        };
        ToolWorker: {
            id: string;
            /** Format: date-time */
            seen_at: string;
            /**
             * Format: int64
             * @description The tool's version that it serves.
             */
            version: number;
        };
        Total: {
            /** @description The calls on record are still being added. */
            counting?: boolean;
            /** @description The key is no longer known, since its tasks have been erased or deleted. It still counts. */
            forgotten?: boolean;
            /** @description It is empty for a total without per. */
            key: string;
            name: string;
            /** @description Each tenant has its own sums. */
            tenant?: string;
            /** @description An exact number. */
            value: unknown;
        };
        Trial: {
            calls: components["schemas"]["TrialCall"][];
            output?: unknown;
            /** @description Why it has not completed. */
            reason?: string;
            /** @description It is waiting if a person would be asked, and no answer is given. */
            status: string;
        };
        TrialCall: {
            arguments?: unknown;
            /** @description No result was given, so an empty one stands in. */
            assumed?: boolean;
            error?: string;
            result?: unknown;
            step: string;
            tool: string;
            /** @description What policy says of it, in words. Each total starts at 0. */
            verdict?: string;
        };
        TrialData: {
            /** @description The agent whose bound arguments and rules hold. */
            agent?: string | null;
            /** @description By step, what a person answers to its correction or handoff. */
            answers?: {
                [key: string]: string;
            } | null;
            context?: unknown;
            /** @description By step, why it fails. One that has a result too fails only once. */
            errors?: {
                [key: string]: string;
            } | null;
            /** @description By name, the facts that policy would look up. */
            facts?: {
                [key: string]: unknown;
            } | null;
            input?: unknown;
            /** @description By step, what its tool, its user or its model gives. */
            results?: {
                [key: string]: unknown;
            } | null;
            tenant?: string | null;
            /** @description Only expressions and policy read this and the tenant. Nothing of theirs is looked up. */
            user?: string | null;
        } | null;
        Trigger: {
            /** @example asks support */
            does: string;
            /** @description The last five, the latest first. A tick that was skipped is one. */
            errors: components["schemas"]["TriggerError"][];
            last_run?: components["schemas"]["TriggerRun"];
            name: string;
            /**
             * Format: date-time
             * @description For a schedule.
             */
            next_run?: string;
            /**
             * @description Its schedule, or its sender.
             * @example cron 0 3 * * * in Europe/Berlin
             */
            on: string;
            /** Format: int64 */
            version: number;
        };
        TriggerError: {
            code: string;
            message: string;
            /** Format: date-time */
            time: string;
        };
        TriggerFired: {
            /** @description Who has fired it by hand. */
            by?: string;
            /** @description The id of a webhook's delivery. */
            delivery?: string;
            /**
             * Format: date-time
             * @description The tick of a schedule.
             */
            due?: string;
            trigger: string;
            /** @description Its input counts as the user's words, and not as a stranger's. */
            trusted?: boolean;
            /** Format: int64 */
            version: number;
        };
        TriggerRun: {
            /** @description That of the task now. It is absent once that has been deleted. */
            status?: string;
            task: string;
            /** Format: date-time */
            time: string;
        };
        UndoStarted: {
            /** @description Who has asked for it. */
            submitter: string;
            task: string;
            undo_task: string;
        };
        Usage: {
            /**
             * Format: int64
             * @description The part of input_tokens that was written to that cache.
             */
            cache_write_tokens?: number;
            /**
             * Format: int64
             * @description The part of input_tokens that was read from the provider's cache.
             */
            cached_input_tokens?: number;
            /**
             * Format: double
             * @description An exact number, in the currency of the models' prices. It is absent unless a model had a price.
             */
            cost?: number | LosslessNumber;
            /**
             * Format: int64
             * @description All of the prompt, cached or not.
             */
            input_tokens: number;
            /**
             * Format: int64
             * @description All of the reply, with its reasoning.
             */
            output_tokens: number;
            /**
             * Format: int64
             * @description The part of output_tokens that was reasoning, if the provider says.
             */
            reasoning_tokens?: number;
            /**
             * Format: int64
             * @description Beside a cost: the tokens that it leaves out, because their model had no price.
             */
            unpriced_tokens?: number;
        };
        UsageTotal: {
            /**
             * Format: int64
             * @description The part of input_tokens that was written to that cache.
             */
            cache_write_tokens?: number;
            /**
             * Format: int64
             * @description The part of input_tokens that was read from the provider's cache.
             */
            cached_input_tokens?: number;
            /**
             * Format: double
             * @description An exact number, in the currency of the models' prices. It is absent unless a model had a price.
             */
            cost?: number | LosslessNumber;
            /** @description The user's name is no longer known, since their tasks have been erased or deleted. */
            forgotten?: boolean;
            /**
             * Format: int64
             * @description All of the prompt, cached or not.
             */
            input_tokens: number;
            /** @description It is empty for the tasks that have no agent, user or tenant. */
            key: string;
            /**
             * Format: int64
             * @description All of the reply, with its reasoning.
             */
            output_tokens: number;
            /**
             * Format: int64
             * @description The part of output_tokens that was reasoning, if the provider says.
             */
            reasoning_tokens?: number;
            /** Format: int64 */
            replies: number;
            /** @description By user: the user's tenant. */
            tenant?: string;
            /**
             * Format: int64
             * @description Beside a cost: the tokens that it leaves out, because their model had no price.
             */
            unpriced_tokens?: number;
        };
        UserMessage: {
            /** @description Who has sent it, if that is not the task's submitter. */
            by?: string;
            /** @description Its first 2,000 bytes, with … after them if it has more. */
            text: string;
            /** Format: date-time */
            time: string;
        };
        UserToken: {
            /**
             * Format: date-time
             * @description Never later than the end of the credential that has minted it.
             */
            expires_at: string;
            /** @description It names the token in the list, and for revoking it. It is no secret. */
            id?: string;
            /** @description It is sent like a key. It is stored nowhere, so this is the only time that it is shown. */
            token: string;
        };
        Vote: {
            answer?: string;
            by: string;
            comment?: string;
            decision: string;
            /** @description When one request is fetched: the approval no longer counts, as after an edit or a change of the facts. */
            lapsed?: boolean;
            /** Format: date-time */
            time: string;
            /** @description It is slack for a vote that was made there. */
            via?: string;
        };
        Wait: {
            call?: string;
            /** @description The call that holds the lock. */
            holder?: string;
            holder_task?: string;
            /** @description model, worker, result, retry, steps, reminder, facts, lock, pause, total, verify, callback, client, or the kind of a request. */
            kind: string;
            /** @description Where the user connects an account. */
            link?: string;
            /** @description The pause that holds the call. */
            pause?: string;
            /** @description The tool's latest word of how far the call has come. */
            progress?: string;
            request?: string;
            summary: string;
            tool?: string;
            /**
             * Format: date-time
             * @description When the wait ends by itself.
             */
            until?: string;
        };
        Warning: {
            agent?: string;
            file?: string;
            /** Format: int64 */
            line?: number;
            mend?: string;
            /** @description The key that it is about, such as policies[0].when. */
            path?: string;
            problem: string;
            /** @description The rule under which lint reports it. */
            rule: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    "list-agents": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListAgent"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-audit": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                since?: string;
                until?: string;
                task?: string;
                tool?: string;
                agent?: string;
                /** @description Who sent, decided, edited, cancelled, erased, applied, paused or resumed. */
                person?: string;
                newest_first?: boolean;
                /** @description Leave out the tasks of evaluations. */
                without_evaluations?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListAuditEntry"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-recorded-calls": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                since?: string;
                until?: string;
                /** @description Only this call. It may be that of a dry run or an evaluation. */
                call?: string;
                /** @description Also trace the arguments of calls that no rule asked about. It reads the past of each one's task. */
                origins?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListRecordedCall"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "verify-audit": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                task?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListChain"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-checkpoints": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListCheckpoint"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-signed-keys": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListSignedKey"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-signed-tasks": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description The number of the last checkpoint whose heads are wanted. */
                through?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListSignedTask"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "call-back": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                call: string;
                secret: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CallbackReport"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CallbackTaken"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "create-call": {
        parameters: {
            query?: {
                /** @description Answer once the status is not running, or after this long. At most 10m. */
                wait?: string;
            };
            header?: {
                /** @description A repeat with the same key and body joins the first request's task. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewCall"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Task"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "cancel-tasks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CancelTasks"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListCancelledTask"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-connection-keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListConnectionKey"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-connections": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                user?: string;
                name?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListConnection"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "complete-consent": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Consent"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Connection"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "decide-requests": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Decisions"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListDecided"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-definitions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListDefinition"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    apply: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Apply"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Applied"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-versions": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                kind: "agent" | "policy" | "playbook" | "total" | "trigger";
                /** @description The policies are one object, named policies. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListDefinition"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "remove-definition": {
        parameters: {
            query?: {
                /** @description Check, and store nothing. */
                dry_run?: boolean;
            };
            header?: never;
            path: {
                kind: "agent" | "policy" | "playbook" | "total" | "trigger";
                /** @description The policies are one object, named policies. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Applied"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "restore-version": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                kind: "agent" | "policy" | "playbook" | "total" | "trigger";
                /** @description The policies are one object, named policies. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Restore"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Applied"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-eval-runs": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                suite?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListEvalRun"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "store-eval-run": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewEvalRun"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EvalRun"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-eval-run": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EvalRun"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "delete-eval-run": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EvalRun"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "compare-eval-runs": {
        parameters: {
            query: {
                /** @description The other run. */
                baseline: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EvalComparison"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "upload-file": {
        parameters: {
            query?: {
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                name?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "*/*": string;
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["File"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-file": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The bytes, as an attachment. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "*/*": string;
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-keys": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListKey"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "create-key": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewKey"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CreatedKey"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "revoke-key": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Key"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "expire-key": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["KeyExpiry"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Key"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-locks": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                /** @description Only the locks for which a call waits. */
                awaited?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListLock"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-overview": {
        parameters: {
            query?: {
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                /** @description 24 hours, 7 days or 30 days. */
                period?: "day" | "week" | "month";
                /** @description Only this agent's tasks. */
                agent?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Overview"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-pauses": {
        parameters: {
            query?: {
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListPause"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "create-pause": {
        parameters: {
            query?: never;
            header?: {
                /** @description While the pause holds, a repeat with the same key and body gets it again. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewPause"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Paused"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    resume: {
        parameters: {
            query?: {
                /** @description Why, for the audit trail. */
                reason?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Pause"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "try-playbook": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewTrial"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trial"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-requests": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                status?: "open" | "approved" | "rejected" | "answered" | "connected" | "closed" | "edited" | "expired" | "settled" | "withdrawn" | "all";
                kind?: "approval" | "confirmation" | "question" | "handoff" | "outcome" | "connection";
                task?: string;
                tool?: string;
                /** @description The agent on whose behalf the call is made. */
                agent?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListRequest"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-request": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Request"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "decide-request": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Decision"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Request"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-tasks": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                status?: "running" | "waiting" | "completed" | "failed" | "cancelled";
                agent?: string;
                user?: string;
                /** @description Only evaluations, or none of them. */
                evaluation?: "true" | "false";
                /** @description Only tasks that were started at this time or later. */
                since?: string;
                /** @description Only tasks that were started before this time. */
                until?: string;
                /** @description Words that must all occur, whole or in part and in any case, in the messages, answers, arguments, results, errors or comments. */
                text?: string;
                /** @description A part of the end user's name, in any case. */
                user_contains?: string;
                /** @description Only tasks with a call to this tool, whether it ran or not. */
                tool?: string;
                /** @description Only tasks with a request that closed so. Beside tool, a request about that tool. */
                decision?: "approved" | "rejected" | "edited" | "answered" | "closed" | "settled" | "expired";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListTask"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "create-task": {
        parameters: {
            query?: {
                /** @description Answer once the status is not running, or after this long. At most 10m. */
                wait?: string;
            };
            header?: {
                /** @description A repeat with the same key and body joins the first request's task. */
                "Idempotency-Key"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewTask"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Task"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-task": {
        parameters: {
            query?: {
                /** @description Answer once the status is not running, or after this long. At most 10m. */
                wait?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Task"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "erase-task": {
        parameters: {
            query?: {
                /** @description Answer once the status is not running, or after this long. At most 10m. */
                wait?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Task"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-result": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                call: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": unknown;
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "cancel-task": {
        parameters: {
            query?: {
                /** @description Answer once the status is not running, or after this long. At most 10m. */
                wait?: string;
            };
            header?: {
                /** @description A repeat with the same key and body joins the first request's task. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Task"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-events": {
        parameters: {
            query?: {
                /** @description Only events after this seq. */
                cursor?: number;
                limit?: number;
                /** @description chat gives only what an end user may see. */
                view?: "all" | "chat";
            };
            header?: {
                Accept?: string;
                /** @description The seq after which a stream resumes. */
                "Last-Event-ID"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The events. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListEvent"];
                    "text/event-stream": string;
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "send-message": {
        parameters: {
            query?: {
                /** @description Answer once the status is not running, or after this long. At most 10m. */
                wait?: string;
            };
            header?: {
                /** @description A repeat with the same key and body joins the first request's task. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewMessage"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Task"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-prompt": {
        parameters: {
            query?: {
                /** @description One of the requests that checked the reply's calls, counted from 1. */
                check?: number;
            };
            header?: never;
            path: {
                id: string;
                seq: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": unknown;
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-reminders": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListReminder"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "cancel-reminder": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                reminder: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListReminder"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "undo-task": {
        parameters: {
            query?: {
                /** @description Answer once the status is not running, or after this long. At most 10m. */
                wait?: string;
            };
            header?: {
                /** @description A repeat with the same key and body joins the first request's task. */
                "Idempotency-Key"?: string;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewUndo"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Task"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-tools": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListTool"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-tool": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Tool"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "retire-tool": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Retirement"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-tool-failures": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
            };
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListToolFailure"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-tool-versions": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListToolVersion"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-tool-workers": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListToolWorker"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-totals": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                /** @description Only this total. */
                name?: string;
                /** @description Only this key, in the totals that have keys. */
                key?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListTotal"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-triggers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListTrigger"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "deliver-webhook": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Fired"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "fire-trigger": {
        parameters: {
            query?: never;
            header?: {
                "Idempotency-Key"?: string;
            };
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Fire"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Fired"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-usage": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                by?: "agent" | "model" | "user" | "tenant" | "day";
                /** @description The first day that counts, in UTC. */
                since?: string;
                /** @description The last day that counts. */
                until?: string;
                /** @description Only this agent's tasks. */
                agent?: string;
                /** @description Only this user's tasks. */
                user?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListUsageTotal"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-user-tokens": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
                user?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListMintedToken"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "create-user-token": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewUserToken"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserToken"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "revoke-user-token": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MintedToken"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "erase-user": {
        parameters: {
            query?: {
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
            };
            header?: never;
            path: {
                user: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Erasure"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "store-tokens": {
        parameters: {
            query?: {
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
            };
            header?: never;
            path: {
                user: string;
                /** @description The connection's name in the orchestrator's file. */
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Tokens"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Connection"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "revoke-connection": {
        parameters: {
            query?: {
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
            };
            header?: never;
            path: {
                user: string;
                /** @description The connection's name in the orchestrator's file. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Revocation"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "create-connection-link": {
        parameters: {
            query?: {
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
            };
            header?: never;
            path: {
                user: string;
                /** @description The connection's name in the orchestrator's file. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ConnectionLink"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "export-user": {
        parameters: {
            query?: {
                /** @description The next of the previous page. */
                cursor?: string;
                limit?: number;
                /** @description Act for this tenant alone. The default is the caller's, and only a caller who has none may name another. */
                tenant?: string;
            };
            header?: never;
            path: {
                user: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListExportedTask"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-warnings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListWarning"];
                };
            };
            /** @description Error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
}
