/* Writes C sources with random call graphs, to be built with programs/paths/graph.h. */
#ifndef TESTSUITE_GRAPH_WRITER_H
#define TESTSUITE_GRAPH_WRITER_H

/* graph.c is for the program. It loads ./built.so and ./plain.so, from built.c and plain.c. */
void write_graphs(unsigned seed);

#endif
