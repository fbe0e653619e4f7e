"""Seconds that neo4j-graphrag's writer takes for some edges, not counting their nodes."""

import asyncio
import json
import os
import sys
import time
from pathlib import Path

import neo4j
from neo4j_graphrag.components.kg_writer import Neo4jWriter
from neo4j_graphrag.components.types import Neo4jGraph, Neo4jNode, Neo4jRelationship

edges = [json.loads(line) for line in Path(sys.argv[2]).read_text().splitlines()]
nodes = [
    Neo4jNode(id=id, label="Thing") for id in {e[end] for e in edges for end in ("from", "to")}
]
relationships = [
    Neo4jRelationship(
        start_node_id=e.pop("from"), end_node_id=e.pop("to"), type=e.pop("type"), properties=e
    )
    for e in edges
]
with neo4j.GraphDatabase.driver(
    sys.argv[1], auth=("neo4j", os.environ["NEO4J_PASSWORD"])
) as driver:
    writer = Neo4jWriter(driver, clean_db=False)
    asyncio.run(writer.run(Neo4jGraph(nodes=nodes)))
    driver.execute_query("CALL db.awaitIndexes()")
    started = time.perf_counter()
    result = asyncio.run(writer.run(Neo4jGraph(relationships=relationships)))
    assert result.status == "SUCCESS", result
    print(time.perf_counter() - started)
