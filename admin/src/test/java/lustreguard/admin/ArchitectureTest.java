package lustreguard.admin;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void theOperatorsCommandsUseNeitherTheNodesCommandsNorItsMachines() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "lustreguard\\.(?!(admin|amlfs|command|events|linux|record|report|settings|text|time)\\.).*")
        .check(new ClassFileImporter().importPath("target/classes"));
  }
}
