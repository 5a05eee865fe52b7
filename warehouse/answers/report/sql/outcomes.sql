select family, outcome, count(*) as topics
from topic_errors
group by family, outcome
