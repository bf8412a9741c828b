# Temporal's dynamic settings. Its defaults suit a cluster of many shards; on a few, they slow every step.
history.transferProcessorMaxPollRPS: [{value: 10000}]
history.timerProcessorMaxPollRPS: [{value: 1000}]
matching.numTaskqueueReadPartitions: [{value: 1}]
matching.numTaskqueueWritePartitions: [{value: 1}]
# A task's next message may start its workflow again at once.
history.workflowIdReuseMinimalInterval: [{value: 0s}]
