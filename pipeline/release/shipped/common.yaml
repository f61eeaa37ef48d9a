# What every task here has in common.
custom_dataset: !function imtihan_tasks.load_items
test_split: test
fewshot_split: dev
fewshot_config:
  sampler: !function imtihan_tasks.FirstExamples
output_type: multiple_choice
# These name columns, so no question passes through a template.
description: instruction
doc_to_text: text
doc_to_choice: letters
doc_to_target: target
metric_list:
  - metric: acc
    aggregation: mean
    higher_is_better: true
