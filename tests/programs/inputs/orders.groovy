import groovy.json.JsonOutput
import groovy.transform.Canonical

@Canonical class Order { int id; String region; BigDecimal amount }

def orders = (1..20000).collect { new Order(it, ['north', 'south', 'east'][it % 3], (it * 37 % 1000) / 10) }
def totals = orders.groupBy { it.region }.collectEntries { region, all -> [region, all*.amount.sum()] }.sort()
println JsonOutput.toJson(totals)
Integer.metaClass.squared = { -> delegate * delegate }
println((1..100).sum { it.squared() })
new groovy.xml.MarkupBuilder().report { totals.each { region, total -> row(region: region, "$total") } }
