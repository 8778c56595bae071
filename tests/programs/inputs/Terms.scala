sealed trait Term
case class Number(value: BigInt) extends Term
case object X extends Term
case class Sum(left: Term, right: Term) extends Term
case class Product(left: Term, right: Term) extends Term

object Terms {
  def derive(term: Term): Term = term match {
    case Number(_) => Number(0)
    case X => Number(1)
    case Sum(a, b) => Sum(derive(a), derive(b))
    case Product(a, b) => Sum(Product(derive(a), b), Product(a, derive(b)))
  }

  def at(x: BigInt)(term: Term): BigInt = term match {
    case Number(value) => value
    case X => x
    case Sum(a, b) => at(x)(a) + at(x)(b)
    case Product(a, b) => at(x)(a) * at(x)(b)
  }

  def main(args: Array[String]): Unit = {
    val polynomial = (1 to 9).map(i => Sum(X, Number(i)): Term).reduce(Product)
    println(Stream.iterate(polynomial)(derive).take(6).map(at(7)).toList)
    println((1 to 200000).par.groupBy(_ % 7).mapValues(_.map(_.toLong).sum).toList.sorted)
  }
}
